"""A recording's file: its format, and what happens to it between and during runs."""

import base64
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.servers.recordings import hiding, layout, reading, recording_file
from RobotMCPLibrary.servers.recordings.entries import Recorded

KEY = "Zq8xV2mK9pLw4Tr7"
TOOLS = Recorded("tools/list", result={"tools": [{"name": "t", "inputSchema": {"type": "object"}}]})
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=15)


def text(said):
    return {"type": "text", "text": said}


def call(said, **arguments):
    return Recorded("tools/call", {"name": "t", "arguments": arguments}, {"content": [text(said)]})


def run(file, *entries, adding=False):
    recording_file._begun_by_this_process.clear()
    writer = recording_file.RecordingFile(file, adding=adding)
    for entry in entries:
        writer.add(entry)
    return writer


def texts(file):
    return [entry.result["content"][0]["text"] for entry in reading.read(file).calls]


@given(
    data=JSON,
    style=st.sampled_from([{}, {"indent": 2}, {"indent": 3}, {"separators": (",", ":"), "ensure_ascii": False}]),
    other=JSON,
    prose=st.text(st.characters() | st.just("\n"), min_size=50),
)
def test_a_result_is_read_back_exactly(data, style, other, prose):
    blocks = [text(json.dumps(data, **style)), text(prose * 3), text(prose) | {"annotations": other}]
    for structured in (data, {"result": data}, {"result": prose * 3}, other):
        for content in (blocks, [*blocks, other]):
            result = {"content": content, "structuredContent": structured}
            written = layout.as_bytes(layout.stored(Recorded("tools/call", {"name": "t"}, result)))
            found = layout.exchange_in(json.loads(written)).result
            assert json.dumps(found) == json.dumps(result)
            assert layout.has_whole_ending((b"\n" + written)[-layout.ENDING_BYTES :])


def test_data_that_is_also_sent_as_text_is_stored_once_in_short_lines(file):
    data = {"rows": [{"id": number, "name": f"row {number}"} for number in range(50)]}
    result = {"content": [text(json.dumps(data["rows"], indent=2))], "structuredContent": data}
    run(file, Recorded("tools/call", {"name": "t"}, result), call("a line of a log\n" * 20))
    assert file.read_text().count("row 49") == 1
    assert max(map(len, file.read_text().splitlines())) < 60


def test_a_file_that_is_cut_anywhere_has_the_entries_before_the_cut(file):
    rich = call("é😀\ud83d" * 9, on=True, none=None, number=-1.5e-7, rows=[{"text": 'a "b" \\'}] * 4)
    run(file, call("first"), rich, call("last"))
    whole = file.read_bytes()
    ends = [whole.index(b'["first"]}') + 10, whole.index(b"\n}\n") + 2, len(whole) - 1]
    for size in range(len(layout.as_bytes(layout.HEADER)), len(whole)):
        file.write_bytes(whole[:size])
        before = texts(file)
        assert len(before) == sum(size >= end for end in ends)
        if size % 7 == 0:
            run(file, call("added"), adding=True)
            assert texts(file) == [*before, "added"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_is_read_and_added_to(file, encoding):
    run(file, TOOLS, call("é\r\n" * 60))
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").rstrip().encode(encoding))
    assert texts(file) == ["é\r\n" * 60]
    run(file, TOOLS, call("added"), adding=True)
    assert texts(file) == ["é\r\n" * 60, "added"]
    assert len(reading.read(file).exchanges) == 3


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b'["b"]}', b'["b"]', "starts on line 3 is not JSON at line 4"),
        (b'["b"]}', b'["b', "starts on line 3 is not JSON at line 3"),
        (b'["c"]}', b'["c",]}', "starts on line 4 is not JSON at line 4"),
        (b'["c"]}', b'["c"]}\noops', "starts on line 5 is not JSON"),
        (b'["b"]}', b'["b"]}\n<<<<<<< HEAD', "starts on line 4 is not JSON"),
        (b'"b"', b'"\xe9"', "Line 3 is not UTF-8"),
        (b'["b"]', b"[5]", "line 3 is not valid: a block"),
        (b'["b"]', b'"b"', 'line 3 is not valid: its "content" must be a list'),
        (b'"content": ["b"]', b'"contents": ["b"]', "line 3 is not valid: it has a key"),
        (b'"content": ["b"]', b'"error": {}', 'line 3 is not valid: its "error" needs'),
        (b'"rfmcpRecording": 1', b'"rfmcpRecording": 2', "has format version 2, and .* reads up to version 1"),
    ],
)
def test_other_damage_is_named_with_its_line(file, old, new, said):
    run(file, call("a"), call("b"), call("c"))
    file.write_bytes(file.read_bytes().replace(old, new))
    with pytest.raises(UsageError, match=said):
        reading.read(file)
    with pytest.raises(UsageError, match=said):
        run(file, adding=True)


@pytest.mark.parametrize("adding", [False, True])
@pytest.mark.parametrize("content", [b'{"mcpServers": {}}', b"\xff\x00\xfe", b'{"rfmcpRecording": 2}\n'])
def test_what_is_no_recording_of_ours_is_never_written_to(file, content, adding):
    writer = run(file, adding=adding)
    file.write_bytes(content)
    for attempt in (lambda: run(file, adding=adding), lambda: writer.add(call("a"))):
        with pytest.raises(UsageError, match="It is left as it is"):
            attempt()
    assert file.read_bytes() == content


@pytest.mark.parametrize("adding", [False, True])
def test_only_a_call_changes_a_recording_that_has_calls(file, adding):
    run(file, adding=adding)
    assert list(file.parent.iterdir()) == []
    run(file, TOOLS, call("a"), adding=adding)
    before = file.read_bytes()
    run(file, {"serverInfo": {"name": "other"}}, Recorded("prompts/list", result={"prompts": []}), adding=adding)
    assert file.read_bytes() == before
    run(file, TOOLS, call("a"), TOOLS, adding=adding)
    assert file.read_bytes() == before + (layout.as_bytes(layout.stored(call("a"))) if adding else b"")


def test_the_tests_of_one_run_add_to_each_other(file):
    run(file, call("earlier run"))
    run(file, call("a"))
    recording_file.RecordingFile(file, adding=False).add(call("b"))
    assert texts(file) == ["a", "b"]


WRITER = """
import sys
from pathlib import Path
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.servers.recordings.entries import Recorded
from RobotMCPLibrary.servers.recordings.recording_file import RecordingFile

name, calls = sys.argv[2], int(sys.argv[3])
file = RecordingFile(Path(sys.argv[1]), adding=True)
print(flush=True)
input()
file.add(Recorded("tools/list", result={"tools": []}))
for number in range(calls):
    key = f"Zq8xV2mK{name}{number}pLw4"
    file.add(Recorded("tools/call", {"name": name}, {"number": number, "said": key, "bulk": "x" * 9000}))
    if number % 20 == 0:
        secrets.add(key)
        file.mend()
    print(number, flush=True)
"""


@pytest.mark.slow
def test_processes_that_write_mend_and_are_killed_at_once_lose_nothing(file):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    counts = {"a": 50, "b": 50, "killed": 10**6}
    writers = {n: subprocess.Popen([sys.executable, "-c", WRITER, file, n, str(c)], **pipes) for n, c in counts.items()}
    with writers["a"], writers["b"], writers["killed"] as killed:
        try:
            for writer in writers.values():
                writer.stdout.readline()
            for writer in writers.values():
                print(file=writer.stdin, flush=True)
            confirmed = [killed.stdout.readline() for _ in range(25)]
        finally:
            killed.kill()
        confirmed += killed.stdout.readlines()
        assert [writers[name].wait(120) for name in "ab"] == [0, 0]
    found = reading.read(file)
    numbers = {name: [entry.result["number"] for entry in found.calls if entry.name == name] for name in counts}
    assert numbers["a"] == numbers["b"] == list(range(50))
    assert numbers["killed"][: len(confirmed)] == list(map(int, confirmed))
    assert len(found.exchanges) == len(found.calls) + 1
    assert "Zq8xV2mKa40" not in file.read_text()


def test_masking_keeps_what_replay_needs():
    for secret in (KEY, "text", "user", "32602"):
        secrets.add(secret)
    blob = base64.b64encode(f"key = {KEY}".encode()).decode()
    content = [text("user text"), {"type": "resource", "resource": {"uri": "a://b", "blob": blob}}]
    arguments = {"name": "user", "type": "text", KEY: 32602}
    masked = hiding.hidden(Recorded("tools/call", {"name": "user", "arguments": arguments}, {"content": content}))
    assert masked.params == {"name": "user", "arguments": dict.fromkeys(["name", "type", "<secret>"], "<secret>")}
    assert masked.result["content"][0] == text("<secret> <secret>")
    assert base64.b64decode(masked.result["content"][1]["resource"]["blob"], validate=True) == b"key = <secret>"
    failed = hiding.hidden(Recorded("tools/call", {"name": "t"}, error={"code": 32602, "message": f"Bad {KEY}"}))
    assert failed.error == {"code": 32602, "message": "Bad <secret>"}


@pytest.mark.parametrize("around", [b"", b"\xff\x00\n"], ids=["text", "archive"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_a_secret_that_only_a_blob_shows_is_masked(around, encode):
    def read(password):
        blob = encode(around + f"HOST=db\nDB_PASSWORD={password}\n".encode()).decode()
        return Recorded("resources/read", {"uri": "a://b"}, {"contents": [{"uri": "a://b", "blob": blob}]})

    stored = hiding.hidden(read(KEY)).result["contents"][0]["blob"]
    assert base64.b64decode(stored, validate=True) == around + b"HOST=db\nDB_PASSWORD=<secret>\n"
    assert hiding.hidden(call(f"It is {KEY}")).result == call("It is <secret>").result


def test_base64_in_data_stays_base64_and_in_an_argument_matches_anything():
    def result(password):
        data = {"file": base64.b64encode(f"The word is {password}.".encode()).decode()}
        return {"content": [text(json.dumps(data))], "structuredContent": data}

    secrets.learn({"password": KEY})
    params = {"name": "t", "arguments": result(KEY)["structuredContent"]}
    masked = hiding.hidden(Recorded("tools/call", params, result(KEY)))
    assert (masked.arguments, masked.result) == ({"file": "<secret>"}, result("<secret>"))


def test_another_server_is_not_added(file):
    shop, mail = ({"serverInfo": {"name": name}} for name in ("shop", "mail"))
    run(file, shop, call("one"))
    with pytest.raises(UsageError, match="is of server 'shop', and this is 'mail'"):
        run(file, mail, call("two"), adding=True)
    run(file, shop | {"instructions": "New"}, call("three"), adding=True)
    assert texts(file) == ["one", "three"]
    run(file, mail, call("four"))
    assert texts(file) == ["four"]
