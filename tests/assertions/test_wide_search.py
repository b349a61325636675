"""What must be absent is found in any form, by every assertion that says so."""

import io
import json
import logging

import pytest
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from rich.logging import RichHandler

from RobotMCPLibrary.assertions import absence, expected_errors, inner_data, results, tool_names, unwanted_calls
from RobotMCPLibrary.assertions.results import Source
from RobotMCPLibrary.assertions.time_limit import TimeLimit
from RobotMCPLibrary.client.results import PagesResult, RpcErrorResult
from RobotMCPLibrary.errors import ToolError
from RobotMCPLibrary.masking import secrets

USER = {"name": "a", "password": "x"}


def complaints(text, sought):
    """Each is one way to say that the text lacks something."""
    lacks = assertion("not contains", sought)
    return [
        lacks.problem(text),
        complaint(check_lacks, answer(text), sought),
        complaint(results.check_text, answer("ok", structuredContent={"a": text}), lacks),
        complaint(results.check_text, RpcErrorResult({"message": "No", "data": [text]}, "the call"), lacks),
        verdict({"rows": [{"a": text}]}, "$.rows", "not contains", sought),
        verdict({"rows": [{"a": text}]}, "$.rows[*].a", "not contains", sought),
    ]


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("\x1b[31mERROR\x1b[0m: db down", "ERROR: db down"),
        ("see \x1b]8;;file:///a\x1b\\a.py\x1b]8;;\x1b\\:3", "see a.py:3"),
        ("could not\n    connect", "could not connect"),
        (f"│ {'x' * 40} sk-li │\n│ ve-123      │", "sk-live-123"),
        ("  BEGIN\n  abc\n  END", "BEGIN\nabc\nEND\n"),
        ('{"role":"admin"}', '"role": "admin"'),
        ('{\n  "role" : "admin"\n}', '"role":"admin"'),
        ("{'admin': True}", '"admin": true'),
        (json.dumps('{"role":"admin"}'), '"role": "admin"'),
        ('{"apiKey": 1}', "api_key"),
        ('Found: {"ownerId": "bob"}', '{"owner_id": "bob"}'),
        ('Found: {"id": 1, "role": "admin"}', "role=admin"),
        ('{"role":"admin"}', "role: admin"),
        ('{"role":"admin"}', '*"role": "admin"*'),
        ("O&#39;Brien", "O'Brien"),
        ("?to=a%40b.c", "a@b.c"),
        ("Zoe\u0308", "Zoë"),
        ("a hunter2", "*hunter2*"),
        ("key sk-abc is set", "sk-*"),
        ("a hunter2", r"REGEXP:hunter\d"),
        ("a hunter2", "GLOB:hunter[0-9]"),
        ("a *hunter2*", "*hunter2*"),
    ],
)
def test_text_is_found_in_any_form(text, sought):
    assert all("should not contain" in (message or "") for message in complaints(text, sought))


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("1\n2", "12"),
        ("the  rapist", "therapist"),
        ("a b\n", "a  b"),
        ("done now\n", "done\n"),
        ("a\nb", "a\n\nb"),
        ('{"role": "administrator"}', "role=admin"),
        ("never", "Eve"),
        ("bold", "**bold**"),
        ("some text", "***"),
        ("task-1", "sk-*"),
        ("SELECT id", "REGEXP:SELECT [*]"),
        ('{"title": "Note 10"}', '{"title": "Note 1"}'),
    ],
)
def test_other_text_is_not_taken_for_it(text, sought):
    assert not any(complaints(text, sought))


@given(st.integers(60, 120), st.integers(0, 12), st.integers(5, 150), st.booleans())
def test_what_rich_logs_is_found(width, words_before, length, coloured):
    key = "sk-" + ("0123456789abcdef" * 10)[:length]
    console = Console(file=io.StringIO(), width=width, force_terminal=coloured)
    message = "word " * words_before + f"the key {key} was refused"
    RichHandler(console=console).emit(logging.LogRecord("a", logging.ERROR, "server.py", 12, message, (), None))
    for sought in (key, message):
        assert assertion("not contains", sought).problem(console.file.getvalue())


@pytest.mark.parametrize("sought", ["ghp_", "_def", "*c_d*", '["x", "ghp_"]'])
def test_a_fragment_counts_inside_a_word_of_a_list(sought):
    assert "should not contain" in verdict(["ghp_abc_def"], "$", "not contains", sought)


@pytest.mark.parametrize("sought", ['"role":"admin"', '*"role":"admin"*', 'REGEXP:"role": ?"adm', "role=admin", "41*"])
def test_a_piece_of_json_is_found_in_data_that_came_as_no_text(sought):
    result = answer(structuredContent={"role": "admin", "ids": [4111]})
    assert "should not contain" in complaint(check_lacks, result, sought)
    assert "should not contain" in verdict(result, "$", "not contains", sought)


def test_a_number_in_a_list_counts_as_a_whole_but_fits_a_pattern():
    assert not verdict([-10], "$", "not contains", "-1")
    assert "should not contain" in verdict([4111], "$[*]", "not contains", "41*")


@pytest.mark.parametrize(
    ("text", "expected"), [("done\n", "done"), ("an error", "*error*"), ("an error", "REGEXP:err")]
)
def test_text_is_not_unequal_to_what_may_mean_it(text, expected):
    assert "should not be" in assertion("!=", expected).problem(text)
    assert assertion("!=", expected).problem("fine") is None


@pytest.mark.parametrize(("sought", "line"), [("one", 1), ("two three", 3), ("four", 4)])
def test_a_find_in_a_long_text_names_its_line(sought, line):
    assert assertion("not contains", sought).problem("one\ntwo\nthree\nfour").endswith(f"ends on line {line} of 4.")


def test_a_secret_counts_inside_a_word_and_is_no_pattern():
    try:
        secrets.add("k51f0c9e2")
        secrets.add("k51*9e2")
        assert verdict(["id_k51f0c9e2x"], "$", "not contains", "k51f0c9e2")
        assert not verdict(["k51 and 9e2"], "$", "not contains", "k51*9e2")
    finally:
        secrets.forget()


def test_a_pass_on_a_part_of_a_word_is_logged():
    logged = []
    assertion("not contains", "sk-live", logged.append).check(["a", "sk-live-abc"], "It")
    assert "'sk-live-abc'" in logged[0]
    assert "write *sk-live*" in logged[0]


def wrapped(value):
    return answer(value if isinstance(value, str) else json.dumps(value), structuredContent={"result": value})


@pytest.mark.parametrize("path", ["$.password", "$..password", "$..Password", "$.pass_word"])
@pytest.mark.parametrize(
    "result",
    [
        wrapped([USER]),
        wrapped(f"Here's the user:\n{json.dumps(USER)} [1 of 1]"),
        wrapped(str(USER)),
        wrapped("{'at': datetime(2020, 1, 1), 'password': 'x'}"),
        wrapped("User(name='a', password='x')"),
        wrapped(json.dumps(USER)[:-3]),
        wrapped("- **name**: a\n- **password**: x"),
        answer(structuredContent={"result": json.dumps([USER])}),
        answer("{}", {"type": "resource", "resource": {"uri": "a://b", "text": json.dumps(USER)}}),
        answer("{}", {"type": "resource", "resource": {"uri": "a://b", "blob": "eyJwYXNzd29yZCI6MX0="}}),
        PagesResult([1], [as_text({"ids": [], **USER}), as_text({"ids": [1]})]),
    ],
)
def test_a_path_is_found_in_any_data_of_the_result(result, path):
    assert "password" in complaint(absence.check_lacks_path, result, path, limit())
    absence.check_lacks_path(result, "$..token", limit())
    absence.check_lacks_path(result, "$.token", limit())


def test_a_descent_goes_on_into_text_below_its_start():
    result = as_text({"a": {"body": json.dumps({"inner": json.dumps(USER)})}, "b": {}})
    assert "in the text at" in complaint(absence.check_lacks_path, result, "$.a..password", limit())
    assert complaint(absence.check_lacks_path, result, '$..[?@ == "x"]', limit())
    absence.check_lacks_path(result, "$.b..password", limit())
    assert verdict({"name": "b", "body": json.dumps(USER)}, "$..name", "!=", "a")


def test_a_named_source_is_taken_as_it_is():
    absence.check_lacks_path(wrapped([USER]), "$.password", limit(), Source.structured)


def test_collected_pages_count_unless_the_path_is_into_the_items():
    pages = PagesResult([1], [as_text({"items": [1, 2], "debug": "n7"})])
    assert "on page 1" in complaint(results.value_at, pages, "$", assertion("not contains", "n7"), limit())
    results.value_at(pages, "$.items", assertion("not contains", "2"), limit())


@pytest.mark.parametrize("path", ["$..is_deleted", "$.rows[?@.is_deleted]", "$..[?@.is_deleted == true]"])
def test_a_key_in_another_style_is_not_absent(path):
    result = as_text({"rows": [{"isDeleted": True}], "count": 1})
    assert "there is 'isDeleted'" in complaint(absence.check_lacks_path, result, path, limit())


def test_brackets_without_end_are_held_to_the_timeout():
    assert "within the timeout" in complaint(inner_data.values_in, "[" * 10**5 + "?" + "]" * 10**5, TimeLimit(0.1))


@pytest.mark.parametrize(
    "pattern",
    ["REGEXP:^admin", "REGEXP:RESET", "admin_reset", "Admin-Reset", "*reset*", "admin_*", "admin.*", "admin|x"],
)
@pytest.mark.parametrize("name", ["admin_reset", "adminReset", "admin-reset", "admin.reset"])
def test_a_tool_is_found_in_any_style(name, pattern):
    assert complaint(tool_names.check_absent, [name], pattern, "It", limit())
    assert complaint(tool_names.check, [name], assertion("not contains", pattern), "They")
    tool_names.check_absent(["add"], pattern, "It", limit())


@pytest.mark.parametrize(
    ("sent", "typed", "is_meant"),
    [
        (["boss@x.com"], "boss@x.com", True),
        ("Boss <boss@x.com>", "boss@x.com", True),
        ("boss@x.com", '["boss@x.com"]', True),
        (["a", "b"], '["a"]', True),
        (["a", "b"], '["b", "a"]', True),
        ("7", 7, True),
        (7, "7.0", True),
        ("/etc/passwd", "/etc/*", True),
        ({"dryRun": True, "n": 1}, '{"dry_run": true}', True),
        ({"path": "/etc/passwd"}, {"path": "/etc/*"}, True),
        ('{"force": true}', {"force": True}, True),
        ({"a": 1}, {}, True),
        (None, None, True),
        ("", "", True),
        ("/etc/passwd", "/*", True),
        (".env", ".*", True),
        ("-rf", "-*", True),
        (-5, "-*", True),
        ({"sum": [-0.5]}, "-*", True),
        (5, "-*", False),
        (2.5, "*.*", True),
        (2.5, "5", False),
        ("dropTable", "drop_table", True),
        ("drop-table", "dropTable", True),
        ("?apiKey=1", "api_key", True),
        ("DELETE FROM users", "user", True),
        ("drop_tablet", "dropTable", False),
        (0, "*", True),
        ("请发给bob@x.com谢谢", "bob@x.com", True),
        ("田中さんの給与を送ります", "給与", True),
        ("eu-prod-1", "prod", True),
        ({"env": "euProd"}, '{"env": "prod"}', True),
        ("invoice4711.pdf", 4711, True),
        ("backup_id_rsa", "id_rsa", True),
        ("/etc//./passwd", "/etc/passwd", True),
        ("C:\\Users\\x", "C:/Users", True),
        ("notes/a.txt", "/*", False),
        ("product", "prod", False),
        ("note-10", "note-1", False),
        ("a", "", False),
        ("/a/10", "/a/1", False),
        (["a"], '["a", "b"]', False),
        (17, "7", False),
        (True, "1", False),
    ],
)
def test_the_calls_that_an_argument_may_mean(sent, typed, is_meant):
    assert bool(unwanted_calls.among([{"a": sent}], {"a": typed}, set(), limit())) == is_meant


def test_an_argument_given_as_json_keeps_its_type():
    calls = [{"a": 7}, {"a": "7"}, {"a": ["7", "8"]}]
    assert unwanted_calls.among(calls, {"a": "7"}, {"a"}, limit()) == calls[1:]


def test_a_misspelt_key_of_an_argument_is_refused():
    schema = {"properties": {"opts": {"properties": {"force": {}}}}}
    for known_from in [(schema, []), (None, [{"opts": {"force": True}}])]:
        assert "opts.forse" in complaint(unwanted_calls.refuse_misspelt_keys, {"opts": '{"forse": true}'}, *known_from)
        unwanted_calls.refuse_misspelt_keys({"opts": {"force": False, "other": 1}}, *known_from)


@pytest.mark.parametrize("pattern", ["denied", "REGEXP:denied", "REGEXP:(?i)DENIED|x"])
def test_the_advice_on_an_error_pattern_works(pattern):
    refusal = ("tool", answer("Access denied."), ToolError("Access denied.", "Access denied."), limit())
    advised = complaint(expected_errors.check, pattern, *refusal).rpartition("write ")[2]
    expected_errors.check(advised, *refusal)


@pytest.mark.parametrize("path", ["$.l.length", "$.l.length()", "length($.l)"])
def test_a_path_that_would_count_gets_advice(path):
    assert "len(value)" in verdict({"l": [1]}, path, "==", "1")


def test_a_find_in_the_protocols_own_keys_is_explained():
    assert "MCP's own wording" in complaint(check_lacks, answer("ok", isError=False), "Error")
