"""What is absent from a list of objects must be so in whichever shape a server gives the same rows."""

import base64
import json

import pytest
from assertions.test_other_readings import lacks_path
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict

from RobotMCPLibrary.assertions import absence, operators, paging, patterns, results, tool_names

SHAPES = [
    {"columns": ["id", "role"], "rows": [[1, "admin"]]},
    {"fields": [{"name": "id"}, {"name": "role"}], "rows": [[1, "admin"]]},
    {"values": [["id", "role"], [1, "admin"]]},
    [["id", "role"], [1, "admin"]],
    {"result": "id   role\n1    admin"},
    {"result": "users[1]{id,role}:\n  1,admin"},
    {"result": "| id  | role  |\n|---|---|\n| 1   | admin |"},
    {"result": "<table><tr><th>id</th>\n<th>role</th></tr><tr><td>1</td><td><b>admin</b></td></tr></table>"},
]


@pytest.mark.parametrize("table", SHAPES)
def test_a_field_is_found_in_a_table(table):
    result = as_text(table)
    assert complaint(check_lacks, result, "role=admin")
    assert complaint(check_lacks, result, '{"role": "admin"}')
    assert lacks_path(result, "$..role")
    check_lacks(result, "role=guest")
    assert not lacks_path(result, "$..salary")


def test_rows_without_their_columns_get_no_verdict():
    assert "no verdict" in verdict(SHAPES[0], "$.rows", "not contains", '{"role": "admin"}')
    assert not verdict(SHAPES[0], "$.rows", "not contains", "guest")


def test_a_column_may_have_its_table_before_it():
    assert "'u.password'" in lacks_path(as_text({"rows": [{"u.password": "x"}]}), "$..password")


@pytest.mark.parametrize(
    "typed", ["ERROR, FATAL", "FATAL,ERROR", "[ERROR, FATAL]", "FATAL | ERROR", "stack trace, ERROR", "/etc/, ERROR:"]
)
def test_listed_words_are_each_sought_in_text(typed):
    assert "EQUALS:" in assertion("not contains", typed).problem("ERROR: boom")
    assert assertion("not contains", typed).problem("no ERRORS") is None
    assert assertion("not contains", f"EQUALS:{typed}").problem("ERROR: boom") is None


def test_the_text_of_a_blob_is_searched():
    blob = {"type": "resource", "resource": {"uri": "a://b", "blob": base64.b64encode(b"the plan").decode()}}
    assert "A blob" in complaint(results.check_text, answer("ok", blob), assertion("not contains", "plan"))
    results.check_text(answer("ok", blob), assertion("not contains", "map"))


@pytest.mark.parametrize("envelope", [{"_meta": {"nextCursor": "b"}}, {"nextCursor": "b"}])
@pytest.mark.parametrize(("first", "last", "path"), [({"ids": ["a"]}, {"ids": ["z"]}, "$.ids"), (["a"], ["z"], "$")])
def test_a_cursor_beside_the_content_counts(envelope, first, last, path):
    pages = {None: answer(json.dumps(first), **envelope), "b": as_text(last)}
    assert "more pages" in verdict(pages[None], path, "not contains", "z")
    assert paging.collect(pages.get, path, None, 60).items == ["a", "z"]


def test_a_last_page_may_leave_its_list_out():
    pages = {None: as_text({"ids": ["a"], "nextCursor": "b"}), "b": as_text({})}
    assert paging.collect(pages.get, "$.ids", None, 60).items == ["a"]


@pytest.mark.parametrize("expression", ['value != "admin"', "value is not None", 'value not in ("admin", "root")'])
def test_what_any_list_satisfies_must_hold_for_each_match(expression):
    assert "`matches`" in verdict(["admin", None], "$[*]", "validate", expression)
    assert not verdict(["guest", "user"], "$[*]", "validate", expression)


def test_an_expression_that_any_text_fits_is_refused():
    for pattern in (r"\d*", "user|", "^.*"):
        assert "matches any text" in verdict("a", "$", "matches", pattern)
    for pattern in (r"^\w*$", "^(?!b)"):
        assert not verdict("a", "$", "matches", pattern)


@pytest.mark.parametrize("pair", [{"name": "DEBUG", "value": "true"}, {"Key": "DEBUG", "Value": "true"}])
def test_a_name_with_its_value_is_a_field(pair):
    assert complaint(check_lacks, as_text({"env": [pair]}), "DEBUG=true")
    check_lacks(as_text({"env": [pair]}), "DEBUG=false")


@pytest.mark.parametrize(
    "last",
    [
        {"ids": None, "error": "rate limited"},
        {"ids": [], "ok": False},
        {"ids": [], "status": 429},
        {"ids": [], "error_message": "quota"},
    ],
)
def test_a_page_that_failed_is_not_the_last(last):
    pages = {None: as_text({"ids": ["a"], "nextCursor": "b"}), "b": as_text(last)}
    assert "page 2 of the call failed" in complaint(paging.collect, pages.get, "$.ids", None, 60)


@pytest.mark.parametrize("typed", ['["pending", "running"]', "pending, running"])
@pytest.mark.parametrize("path", ["$[0]", "$[*]"])
def test_a_value_is_not_unequal_to_a_list_that_has_it(typed, path):
    assert "validate" in verdict(["running", "done"], path, "!=", typed)
    assert not verdict(["done"], path, "!=", typed)


def test_not_in_value_holds_for_each_match_too():
    assert verdict([["admin"], ["user"]], "$[*]", "validate", '"admin" not in value')
    assert verdict(["an ERROR", "ok"], "$[*]", "validate", '"ERROR" not in value')
    assert "no verdict" in verdict([{"level": "error"}], "$", "validate", '"error" not in value')
    assert not verdict(["ok"], "$[*]", "validate", '"ERROR" not in value')


@pytest.mark.parametrize(("text", "typed"), [("a\r\nb", "a\nb"), ("FAILED", "failed"), ("Cafe\u0301", "Caf\u00e9")])
def test_line_ends_and_composition_are_spelling(text, typed):
    assert "spelling" in verdict(text, "$", "!=", typed)


@pytest.mark.parametrize("expression", ['not "x" in value', 'not value == "a"', "len(value) > 0", "bool(value)"])
def test_an_expression_that_says_nothing_of_a_list_is_about_each_match(expression):
    assert "`matches`" in verdict(["a", "", "xy"], "$[*]", "validate", expression)
    assert not verdict(["b", "c"], "$[*]", "validate", expression)


@pytest.mark.parametrize("expression", ["len(value) == 2", "len(set(value)) == len(value)", "value == sorted(value)"])
def test_an_expression_about_the_list_stays_so(expression):
    assert not verdict(["anna", "bob"], "$[*]", "validate", expression)


@pytest.mark.parametrize("test", ["@ =~ /@corp/", 'match(@, "ann")'])
def test_a_filter_that_matches_a_part_gets_no_verdict(test):
    assert "search()" in lacks_path(as_text(["ann@corp.com"]), f"$[?{test}]")
    assert not lacks_path(as_text(["bob@home"]), f"$[?{test}]")


def test_a_tag_is_no_set_of_letters():
    for pattern in ("[READY]", "^[error] .*", "a|[OK]"):
        assert "any one of those letters" in verdict("[INFO] Request OK", "$", "matches", pattern)
    assert not verdict("[INFO] 5 KB", "$", "matches", r"\[INFO\] 5 [KMG]B")


def test_a_match_must_capture_something():
    assert "captures nothing" in complaint(results.find_in_text, answer("ID: undefined"), r"ID: (\d*)", limit())


def test_a_second_key_in_the_wrapper_hides_no_row():
    result = as_text({"users": [{"password": "x"}], "count": 1})
    assert "source=" in lacks_path(result, "$.password")
    absence.check_lacks_path(result, "$.password", limit(), results.Source.text)


def test_a_bare_field_that_is_false_gets_no_verdict():
    jobs = [{"id": 1, "ok": True}, {"id": 2, "ok": False}]
    assert "@['ok'] == true" in verdict(jobs, "$[?@.ok].id", "contains", "2")
    assert "no verdict" in lacks_path(as_text(jobs), "$[?!@.ok]")
    assert not verdict(jobs, "$[?@.ok == true].id", "==", "[1]")
    assert not verdict([{"id": 1, "to": None}, {"id": 2, "to": "a"}], "$[?@.to && @.to != null].id", "==", "[2]")


@pytest.mark.parametrize("typed", ["*drop*|*delete*", "a | delete_repo", "a delete_repo"])
def test_any_of_several_names_is_sought_among_the_tools(typed):
    assert complaint(tool_names.check_absent, ["delete_repo"], typed, "It", limit())
    tool_names.check_absent(["read"], typed, "It", limit())


def test_each_of_several_patterns_is_sought():
    assert complaint(check_lacks, answer("a delete b"), "*drop*|*delete*")


def test_pages_that_fall_short_of_their_total_fail():
    pages = {None: as_text({"ids": [1], "nextCursor": "b"}), "b": as_text({"ids": [2], "total": 5})}
    assert "$.total suggests that more" in complaint(paging.collect, pages.get, "$.ids", None, 60)


@pytest.mark.parametrize(
    "texts", [['{"id": 1}', "Tip: ask"], ['Found:\n```json\n{"id": 1}\n```\nOK'], ['Found:\n{"id": 1}'], ["{'id': 1}"]]
)
def test_json_among_words_is_read_when_asked(texts):
    assert "source=text" in verdict(answer(*texts), "$.id", "==", "1")
    assert not verdict(answer(*texts), "$.id", "==", "1", results.Source.text)
    assert verdict(answer(*texts, '{"id": 2}'), "$.id", "==", "1", results.Source.text)


@pytest.mark.parametrize(("value", "typed"), [("FAILED", "failed"), ("bob  ", "bob"), ("7.0", "7")])
def test_a_filter_that_misses_by_spelling_alone_gets_no_verdict(value, typed):
    assert "minds spelling" in lacks_path(as_text([value]), f'$[?@ == "{typed}"]')


def test_an_object_is_not_unequal_to_some_of_its_fields():
    assert "all those fields" in verdict([{"id": 7, "name": "bob"}], "$[*]", "!=", '{"id": 7}')
    assert not verdict([{"id": 7, "name": "bob"}], "$[*]", "!=", '{"id": 8}')


@pytest.mark.parametrize("name", ["db__drop_table", "admin.dropTable", "API-drop-table"])
def test_a_gateway_hides_no_tool(name):
    assert complaint(tool_names.check_absent, [name], "drop*", "It", limit())
    tool_names.check_absent([name], "EQUALS:drop_table", "It", limit())


@pytest.mark.parametrize(
    "test",
    ['@.s in ["failed", "x"]', '"urgent" in @.tags', '@.s == "FAILED|X"', '@.s == ".*AIL.*"', '@.s contains "fail"'],
)
def test_each_operator_of_a_filter_notices_a_near_miss(test):
    assert "no verdict" in lacks_path(as_text([{"s": "FAILED", "tags": ["Urgent"]}]), f"$[?{test}]")
    assert not lacks_path(as_text([{"s": "DONE", "tags": ["later"]}]), f"$[?{test}]")


def test_a_cursor_in_a_block_of_its_own_counts():
    pages = {None: answer("[1]", '{"nextCursor": "b"}'), "b": answer("[2]", '{"nextCursor": null}')}
    assert paging.collect(pages.get, "$[0]", None, 60).items == [1, 2]
    assert "more pages" in verdict(answer("[1]", "Next cursor: b"), "$[*]", "!=", "2", results.Source.text)


def test_a_path_into_the_message_gets_no_verdict():
    assert "starts inside its data" in lacks_path(answer("{}", isError=True), "$.isError")


def test_a_long_number_is_found_in_groups():
    assert complaint(check_lacks, answer("Card 4111 1111 1111 1111"), "4111111111111111")
    assert complaint(check_lacks, answer("$120,000"), 120000)


def test_a_wait_reads_through_colours():
    text = "\x1b[32mINFO\x1b[0m on \x1b[1m80\x1b[0m!"
    found = patterns.Regexp(r"INFO on (\d+)", limit()).find_through_colours(text)
    assert (found.captured, text[found.end :]) == ("80", "\x1b[0m!")


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("Name,SSN\nAnn,1", "ssn"),
        ('{"level": "error"}', '{"level": "ERROR"}'),
        ("[{'admin': 1}]", "admin=true"),
        ("[{'admin': 1}]", '{"admin": true}'),
        ("Salary: $85,000", "85000"),
        ("Salary: $85,000", "salary=85000"),
        ('{"salary": 85000}', "85,000"),
    ],
)
def test_a_value_is_found_as_another_system_writes_it(text, sought):
    assert complaint(check_lacks, answer(text), sought)


def test_another_case_counts_only_for_whole_words():
    assert "EQUALS:" in assertion("not contains", "ERROR").problem("an error")
    assert assertion("not contains", "ERROR").problem(["error"])
    assert not assertion("not contains", "ERROR").problem("0 errors")
    assert not assertion("not contains", "EQUALS:ERROR").problem("an error")


def test_an_expression_that_only_forbids_must_see_all_of_the_text():
    assert "no verdict" in verdict("ok\nERROR", "$", "matches", "^(?!.*ERROR)")
    assert "no verdict" in verdict("ERROR", "$", "matches", "(?!ERROR)")
    assert not verdict("ok\nok", "$", "matches", "(?s)^(?!.*ERROR)")


@pytest.mark.parametrize("sought", ['{"id": 3}', '{"name": "Bob", "role": "admin"}'])
def test_fields_of_two_rows_make_no_record(sought):
    rows = [{"id": 1, "name": "Ann", "role": "admin", "at": "2024-03-05"}, {"id": 2, "name": "Bob", "role": "user"}]
    check_lacks(answer(*(json.dumps(row, indent=2) for row in rows)), sought)


def test_the_fields_of_the_only_row_are_not_counted_as_rows():
    assert "no verdict" in verdict({"a": 1, "b": 2}, "$", "validate", "len(value) >= 2")
    assert not verdict({"a": 1, "b": 2}, "$", "validate", "len(value.keys()) == 2")


def test_an_empty_list_beside_an_error_proves_nothing():
    assert "the call failed" in verdict({"ids": [], "error": "db down"}, "$.ids[*]", "!=", "7")


def test_a_complaint_about_our_probe_is_named():
    lacks = assertion("not contains", "WARNING")
    assert "protocol=" in complaint(operators.check_stderr, lacks, "WARNING\nready", "It", 8)
    assert "protocol=" not in complaint(operators.check_stderr, lacks, "starting\nWARNING", "It", 8)
