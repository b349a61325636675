"""What a whole run shows of a fake model: which tests it fails, and what is in the log."""

import html
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from harness import run_suite

TOKEN = "Tr0ub4dor-and-3-horses"
SUITE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    model_client
    Suite Setup    Start The Model

    *** Variables ***
    ${LOOK}    [{"type": "function", "function": {"name": "look"}}]
    ${TOKEN: Secret}    %{GIVEN}

    *** Test Cases ***
    Replies Come In Order On Any Path
        FOR    ${word}    IN    one    two    three    four
            Queue Model Reply    ${MODEL}    ${word}
        END
        Should Answer    ${MODEL}    200    "one"
        Should Answer    ${MODEL}    200    "two"    path=/v1/responses
        Should Answer    ${MODEL}    200    "three"    path=/v1/messages?beta=true
        Should Answer    ${MODEL}    200    "four"    path=/messages
        ${requests}=    Get Model Requests    ${MODEL}
        Should Be Equal    ${{[it.api for it in $requests]}}    ["chat", "responses", "messages", "messages"]
        ...    type=list
    No Reply
        Should Answer    ${MODEL}    400    had no reply queued
        Should Answer    ${MODEL}    400    had no reply queued
        Run Keyword And Ignore Error    Get Model Requests    ${MODEL}
        Run Keyword And Ignore Error    Get Fake Requests    ${MODEL}
    No Reply From Its Own Model
        ${own}=    Start Fake Model
        Ask    ${own}
    Never Asked
        Queue Model Reply    ${MODEL}    text=Stale    tool=look
        Queue Model Reply    ${MODEL}    text=Staler
    The Next Test Starts Afresh
        ${requests}=    Get Model Requests    ${MODEL}
        Should Be Empty    ${requests}
        Queue Model Reply    ${MODEL}    text=Fresh
        Should Answer    ${MODEL}    200    Fresh
    Not Offered
        Queue Model Reply    ${MODEL}    calls=[{"tool": "look"}, {"tool": "leap"}]
        Should Answer    ${MODEL}    400    offered no such tool    tools=${LOOK}
    Forbidden
        Queue Model Reply    ${MODEL}    tool=look
        Ask    ${MODEL}    tools=${LOOK}    tool_choice="none"
    Another Endpoint
        Ask    ${MODEL}    /v1/embeddings
    No JSON
        Ask    ${MODEL}    body=Hello
    A Probe Takes Neither A Reply Nor A Fault
        Queue Model Reply    ${MODEL}    text=Kept
        Inject Fault    ${MODEL}    http_status
        Should Answer    ${MODEL}    404    method=GET
        Should Answer    ${MODEL}    404    method=GET    path=/v1/models
        Should Answer    ${MODEL}    503
        Should Answer    ${MODEL}    200    Kept
    Faults Leave The Reply For The Next Try
        Queue Model Reply    ${MODEL}    text=At last
        Inject Fault    ${MODEL}    http_status    on=/v1/messages    status=529
        FOR    ${kind}    IN    junk    malformed    drop_connection    hang
            Inject Fault    ${MODEL}    ${kind}
        END
        Should Answer    ${MODEL}    200 Injected junk
        Should Answer    ${MODEL}    200 {}
        Should Answer    ${MODEL}    RemoteDisconnected
        Should Answer    ${MODEL}    TimeoutError    timeout=${0.1}
        Should Answer    ${MODEL}    529    path=/messages
        Should Answer    ${MODEL}    200    At last
        ${requests}=    Get Model Requests    ${MODEL}
        Should Be Equal    ${{[it.fault for it in $requests]}}
        ...    ["junk", "malformed", "drop_connection", "hang", "http_status", None]    type=list
    A Client That Gave Up Takes No Reply
        Queue Model Reply    ${MODEL}    text=Late
        Inject Fault    ${MODEL}    delay    times=2    delay=1s
        Should Answer    ${MODEL}    TimeoutError    timeout=${0.01}
        Should Answer    ${MODEL}    200    Late
    The Second Stream Is Cut In The Middle
        Inject Fault    ${MODEL}    cut_stream    after=1
        Queue Model Reply    ${MODEL}    text=Whole
        Queue Model Reply    ${MODEL}    text=${{"far " * 40 + "end."}}
        Should Answer    ${MODEL}    200    [DONE]    stream=true
        ${half}=    Ask    ${MODEL}    stream=true
        Should Match    ${half}    Cut after *"far "*
        Should Not Contain    ${half}    end.
    Another Name Is Admitted
        ${own}=    Start Fake Model    allow_host=app.test
        Queue Model Reply    ${own}    text=Welcome
        Should Answer    ${own}    200    Welcome    host=app.test
    Another Name Is Turned Away
        Should Answer    ${MODEL}    421    host=app.test
    A Fault Never Struck
        Inject Fault    ${MODEL}    hang
    Misuse Is Refused
        ${fake}=    Start Fake HTTP Server
        Run Keyword And Expect Error    *can't happen on a model*    Inject Fault    ${MODEL}    rpc_error
        Run Keyword And Expect Error    *no path of the model's*    Inject Fault    ${MODEL}    hang    on=tools/call
        Run Keyword And Expect Error    *what 'Start Fake Model' returned*    Queue Model Reply    ${fake}    Hi
    A Misspelt Option
        Queue Model Reply    ${MODEL}    tools=look
    Secrets
        FOR    ${path}    IN    /v1/chat/completions    /v1/responses    /v1/messages
            Queue Model Reply    ${MODEL}    ${TOKEN}    look    ${{{"note": $TOKEN}}}
            Should Answer    ${MODEL}    200    path=${path}    stream=true
            ...    tools=[{"name": "look", "function": {"name": "look"}}]
        END
    A Password In An Earlier Call
        ${call}=    Evaluate    {"function": {"name": "login", "arguments": '{"password": "%s"}' % ("zebra" + "-9x7")}}
        Ask    ${MODEL}    messages=${{json.dumps([{"role": "assistant", "tool_calls": [$call]}])}}

    *** Keywords ***
    Start The Model
        ${model}=    Start Fake Model
        VAR    ${MODEL}    ${model}    scope=SUITE
"""
NO_REPLY = "Model 'http://*/v1' got a request, and had no reply queued. Its last message, from the user: Hi"
FAILURES = {
    "No Reply": NO_REPLY,
    "No Reply From Its Own Model": NO_REPLY,
    "Never Asked": (
        "never asked for 2 of its replies. Requests in this test: 0. *\n"
        "  Left over: text 'Stale' and a call of 'look'\n  Left over: text 'Staler'"
    ),
    "Not Offered": "was to call 'leap', but the request offered no such tool. Its tools: look.",
    "Forbidden": "was to call 'look', but the request forbade all calls by its tool_choice.",
    "Another Endpoint": "can't answer: POST /v1/embeddings. The fake serves only *",
    "No JSON": "got a request that is no JSON object: Hello.",
    "Another Name Is Turned Away": "turned a request away: HTTP 421: The Host header*",
    "A Fault Never Struck": "The fault 'hang' never struck*",
    "A Misspelt Option": "There is no option 'tools'*",
    "A Password In An Earlier Call": "had no reply queued*",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return run_suite(folder, SUITE, "--pythonpath", Path(__file__).parent, env={"GIVEN": TOKEN})


def test_just_these_tests_fail(run):
    assert [name for name, test in run.tests.items() if not test.passed] == list(FAILURES), run.console
    assert run.errors == []


@pytest.mark.parametrize("name", FAILURES)
def test_one_message_says_why(run, name):
    message = run.tests[name].message
    assert fnmatchcase(message, f"*{FAILURES[name]}")
    assert message.count("Model '") <= 1
    assert "Also" not in message


def test_each_exchange_is_in_the_log_and_the_diagram(run):
    messages = [html.unescape(message) for message in run.messages("Faults Leave The Reply For The Next Try")]
    diagrams = [message for message in messages if "<svg" in message]
    others = [message for message in messages if "<svg" not in message]
    for shown in "".join(diagrams), "".join(others):
        assert "POST /v1/chat/completions" in shown
        assert "HTTP 529, injected http_status" in shown
        assert "text 'At last'" in shown


def test_a_stream_is_logged_as_one_answer_so_that_no_piece_of_a_secret_shows(run):
    output = (run.output / "output.xml").read_text("utf-8")
    assert TOKEN[:4] not in output
    assert "zebra-9x7" not in output
    exchanges = [message for message in run.messages("Secrets") if "<summary><b>POST" in message]
    assert len(exchanges) == 3
    assert all("&lt;secret&gt;" in message for message in exchanges)
