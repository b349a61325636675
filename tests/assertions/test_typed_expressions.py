"""Expressions, filters and patterns whose exact meaning differs from what their writer may have meant."""

import json

import pytest
from assertions.test_other_readings import lacks_path
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict

from RobotMCPLibrary.assertions import expected_errors, patterns, polling, results, tool_names
from RobotMCPLibrary.errors import ToolError


@pytest.mark.parametrize(
    "typed", ["ERROR, FATAL", "FATAL,ERROR", "[ERROR, FATAL]", "FATAL | ERROR", "stack trace, ERROR", "/etc/, ERROR:"]
)
def test_listed_words_are_each_sought_in_text(typed):
    assert "EQUALS:" in assertion("not contains", typed).problem("ERROR: boom")
    assert assertion("not contains", typed).problem("0 errors") is None
    assert assertion("not contains", f"EQUALS:{typed}").problem("ERROR: boom") is None


@pytest.mark.parametrize("expression", ['value != "admin"', "value is not None", 'value not in ("admin", "root")'])
def test_what_any_list_satisfies_must_hold_for_each_match(expression):
    assert "`matches`" in verdict(["admin", None], "$[*]", "validate", expression)
    assert not verdict(["guest", "user"], "$[*]", "validate", expression)


def test_an_expression_that_any_text_fits_is_refused():
    for pattern in (r"\d*", "user|", "^.*"):
        assert "matches any text" in verdict("a", "$", "matches", pattern)
    for pattern in (r"^\w*$", "^(?!b)"):
        assert not verdict("a", "$", "matches", pattern)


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


@pytest.mark.parametrize(
    ("text", "typed"),
    [("a\r\nb", "a\nb"), ("FAILED", "failed"), ("in_progress", "in progress"), ("Cafe\u0301", "Caf\u00e9")],
)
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


def test_a_bare_field_that_is_false_gets_no_verdict():
    jobs = [{"id": 1, "ok": True}, {"id": 2, "ok": False}]
    assert "@['ok'] == true" in verdict(jobs, "$[?@.ok].id", "contains", "2")
    assert "no verdict" in lacks_path(as_text(jobs), "$[?!@.ok]")
    assert not verdict(jobs, "$[?@.ok == true].id", "==", "[1]")
    assert not verdict([{"id": 1, "to": None}, {"id": 2, "to": "a"}], "$[?@.to && @.to != null].id", "==", "[2]")


@pytest.mark.parametrize(
    "typed", ["*drop*|*delete*", "a | delete_repo", "a delete_repo", "{drop,delete}_repo", "delete_"]
)
def test_any_of_several_names_is_sought_among_the_tools(typed):
    assert complaint(tool_names.check_absent, ["delete_repo"], typed, "It", limit())
    tool_names.check_absent(["read"], typed, "It", limit())


def test_each_of_several_patterns_is_sought():
    assert complaint(check_lacks, answer("a delete b"), "*drop*|*delete*")


@pytest.mark.parametrize(
    ("value", "typed"), [("FAILED", "failed"), ("in_progress", "in progress"), ("bob  ", "bob"), ("7.0", "7")]
)
def test_a_filter_that_misses_by_spelling_alone_gets_no_verdict(value, typed):
    assert "minds spelling" in lacks_path(as_text([value]), f'$[?@ == "{typed}"]')


def test_an_object_is_not_unequal_to_some_of_its_fields():
    assert "all those fields" in verdict([{"id": 7, "name": "bob"}], "$[*]", "!=", '{"id": 7}')
    assert "all those fields" in verdict([{"id": 7, "admin": 1}], "$[*]", "!=", '{"admin": true}')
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


def test_a_path_into_the_message_gets_no_verdict():
    assert "starts inside its data" in lacks_path(answer("{}", isError=True), "$.isError")


def test_a_wait_reads_through_colours():
    text = "\x1b[32mINFO\x1b[0m on \x1b[1m80\x1b[0m!"
    found = patterns.Regexp(r"INFO on (\d+)", limit()).find_through_colours(text)
    assert (found.captured, text[found.end :]) == ("80", "\x1b[0m!")


def test_an_expression_that_only_forbids_must_see_all_of_the_text():
    assert "no verdict" in verdict("ok\nERROR", "$", "matches", "^(?!.*ERROR)")
    assert "no verdict" in verdict("ERROR", "$", "matches", "(?!ERROR)")
    assert not verdict("ok\nok", "$", "matches", "(?s)^(?!.*ERROR)")


@pytest.mark.parametrize("test", ['@.notes contains "SSN"', '"SSN" in @.notes'])
def test_a_filter_that_misses_a_word_inside_an_item_gets_no_verdict(test):
    assert "whole items" in lacks_path(as_text([{"notes": ["SSN 123"]}]), f"$[?{test}]")
    assert not lacks_path(as_text([{"notes": ["likes tea"]}]), f"$[?{test}]")


def test_all_of_nothing_gets_no_verdict():
    assert "no verdict" in verdict([], "$", "validate", "all(value)")
    assert not verdict([], "$", "validate", "not value or all(value)")


def test_an_expected_error_must_fit_more_than_the_words_of_the_sdk():
    error = ToolError("It failed.", "Error executing tool get_user: Field required")
    assert "the SDK's prefix" in complaint(expected_errors.check, "*user*", "get_user", answer(), error, limit())
    for pattern in ("*", "*required", "Error executing tool get_user*"):
        expected_errors.check(pattern, "get_user", answer(), error, limit())


def test_an_expected_error_must_fit_more_than_the_echo_of_the_arguments():
    error = ToolError("It failed.", "t\n  Field required [type=missing, input_value={'a': 'kettle'}, input_type=dict]")
    assert "its echo" in complaint(expected_errors.check, "*kettle*", "say", answer(), error, limit())
    expected_errors.check("*Field required*", "say", answer(), error, limit())


@pytest.mark.parametrize(
    ("value", "expression"), [([1, 2], "str(1) not in value"), (7, 'value != "7"'), ("7", "value != 7")]
)
def test_a_denial_that_holds_by_type_alone_gets_no_verdict(value, expression):
    assert "isinstance" in verdict(value, "$", "validate", expression)
    assert not verdict(value, "$", "validate", f"isinstance(value, object) and {expression}")


@pytest.mark.parametrize("test", ['search(@, "bob")', 'match(@, "bob")', "@ =~ /bob/"])
def test_a_filter_that_misses_by_case_gets_no_verdict(test):
    assert "(?i)" in lacks_path(as_text(["Bob"]), f"$[?{test}]")
    assert not lacks_path(as_text(["Bob"]), '$[?search(@, "(?-i:bob)")]')


@pytest.mark.parametrize("operator", ["!=", "not contains"])
@pytest.mark.parametrize("value", [None, ""])
def test_nothing_yet_ends_no_wait(operator, value):
    assert "before the work begins" in complaint(polling.refuse_empty, value, assertion(operator, "running"))


def test_an_expected_error_must_fit_more_than_a_part_of_an_argument():
    error = ToolError("It failed.", "ENOENT: open '/a/denied.txt'")

    def check(pattern):
        expected_errors.check(pattern, "read", answer(), error, limit(), ["/a/denied.txt"])

    assert "which we sent" in complaint(check, "*denied*")
    check("ENOENT*denied.txt*")
    check("*/a/denied.txt*")
    crash = ToolError("It failed.", "KeyError: 'unknown'")
    assert complaint(expected_errors.check, "*unknown*", "drop", answer(), crash, limit(), ["unknown"])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("running", "running"),
        ("in-progress", "in-progress"),
        ("in progress", "IN_PROGRESS"),
        ("pending, running", "running"),
        ('["pending", "running"]', "running"),
        ("500", "500"),
        ("job-7", "job-7"),
    ],
)
def test_a_text_is_not_unequal_to_its_words(typed, said):
    text = f"Status: {said}."
    assert "among its words" in complaint(results.check_text, answer(text), assertion("!=", typed))
    assert "among its words" in verdict(answer(text, structuredContent={"result": text}), "$.result", "!=", typed)
    results.check_text(answer("Status: done, job-70, -500, 500.5"), assertion("!=", typed))


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("*error*", "ERROR db"),
        ("*.pdf", "REPORT.PDF"),
        ("warn", "WARNING"),
        ("*api_key*", "apiKey"),
        ("fail", "Failed"),
    ],
)
def test_patterns_and_lower_case_text_are_found_in_any_case(typed, text):
    assert assertion("not contains", typed).problem(text)
    assert complaint(check_lacks, answer(text), typed)


def test_a_value_fits_a_pattern_in_any_case():
    assert "as a pattern" in assertion("!=", "run*").problem("Running")


@pytest.mark.parametrize("sign", [{"next": "eyJpZCI6MTB9"}, {"next": 2}, {"after": "n1"}, {"incomplete_results": True}])
def test_what_stops_the_collecting_of_pages_also_stops_an_absence(sign):
    page = as_text({"items": [{"id": "n1"}], **sign})
    assert "more pages" in verdict(page, "$.items[*].id", "not contains", "n7")
    assert "more pages" in lacks_path(page, '$.items[?@.id=="n7"]')
    assert "more pages" in complaint(results.check_text, page, assertion("not contains", "n7"))


def test_all_whose_condition_picks_nothing_gets_no_verdict():
    assert "nothing to check" in verdict([1], "$", "validate", "all(one > 5 for one in value if one == 2)")
    assert not verdict([1], "$", "validate", "all(one < 5 for one in value if one == 1)")


@pytest.mark.parametrize("pattern", ["^|Bob|$", "Ann | admin"])
def test_a_pasted_row_is_no_choice(pattern):
    assert "either side" in verdict("| Ann | user |", "$", "matches", pattern)
    assert not verdict("| Ann | user |", "$", "matches", r"Ann [|] (user|admin) \|")


@pytest.mark.parametrize("typed", ["2026-01-02T10:00:00", "2026-01-02 10:00:00", "2026-01-02"])
def test_a_time_that_says_less_may_be_the_same(typed):
    assert "spelling" in verdict("2026-01-02T10:00:00Z", "$", "!=", typed)
    assert "no verdict" in lacks_path(as_text(["2026-01-02T10:00:00Z"]), f'$[?@ == "{typed}"]')
    assert "no verdict" in lacks_path(as_text(["2026-01-02T10:00:00Z"]), f'$[?@ <= "{typed}"]')
    assert not verdict("2026-01-03T11:00:00Z", "$", "!=", typed)


LOGS = [{"params": {"level": "error", "data": "db down"}}, {"params": {"level": "info"}}]


@pytest.mark.parametrize(
    "test", ["n.get('level') != 'error'", "'db down' not in n", "n['params'].get('levle') is None"]
)
def test_a_denial_that_looks_in_the_wrong_place_gets_no_verdict(test):
    assert "no verdict" in verdict(LOGS, "$", "validate", f"all({test} for n in value)")


@pytest.mark.parametrize("test", ["n['params'].get('data') != 'up'", "'trace' not in n", "n.get('id') is None"])
def test_a_denial_of_what_is_nowhere_passes(test):
    assert not verdict(LOGS, "$", "validate", f"all({test} for n in value)")


@pytest.mark.parametrize(("value", "word"), [(False, "false"), (True, "True"), (None, "null")])
def test_a_denial_of_a_quoted_constant_gets_no_verdict(value, word):
    expression = f"all(row['a'] != '{word}' for row in value)"
    assert "Drop the quotes" in verdict([{"a": value}], "$", "validate", expression)
    assert not verdict([{"a": "other"}], "$", "validate", expression)


def test_what_holds_for_any_value_is_refused():
    assert "very same object" in verdict("failed", "$", "validate", "value is not 'failed'")
    assert not verdict("it is 7", "$", "validate", "value is not None and value == 'it is 7'")
    assert "always true" in verdict("admin", "$", "validate", "'admin' and 'root' not in value")
    assert "any value" in verdict("a", "$", "validate", "value != 'a' or value != 'b'")
    assert "length()" in lacks_path(as_text([{"tags": []}]), "$[?count(@.tags) == 0]")
    assert not lacks_path(as_text([{"tags": [1]}]), "$[?count(@.tags[*]) == 0]")


def test_one_text_in_parentheses_is_not_taken_for_a_tuple():
    assert "no tuple" in verdict("act", "$", "validate", 'value in ("active")')
    assert not verdict("active", "$", "validate", 'value in ("active", "new")')


def test_words_joined_by_or_are_each_denied():
    assert assertion("!=", "failed or error").problem("error")
    assert assertion("not contains", "failed or error").problem("an error came")
    assert assertion("!=", "failed or error").problem("done") is None


@pytest.mark.parametrize("value", [[], {}])
def test_a_lookup_in_what_is_still_empty_is_a_failure_that_a_wait_tries_again(value):
    assert "should validate" in assertion("validate", "value[0] == 'done'").problem(value)


def wrapped(value):
    """This is how the Python SDK sends a value that is no object."""
    return answer(value if isinstance(value, str) else json.dumps(value), structuredContent={"result": value})


@pytest.mark.parametrize("text", ['{"users": ["Ann"], "nextCursor": "p2"}', "Ann (2 of 50. Next cursor: abc)"])
def test_the_wrapper_of_an_sdk_hides_no_further_page(text):
    assert "more pages" in complaint(results.check_text, wrapped(text), assertion("not contains", "Carl"))
    assert "more pages" in verdict(wrapped(text), "$.result", "not contains", "Carl")
    assert not verdict(wrapped("Ann"), "$.result", "not contains", "Carl")


def test_the_wrapper_of_an_sdk_is_not_taken_for_its_value():
    assert "inside" in verdict(wrapped(None), "$", "!=", "None")
    assert "object around" in verdict(wrapped(0), "$", "validate", "value != 0")
    assert complaint(polling.refuse_empty, {"result": None}, assertion("!=", "{}"))
    assert not verdict(wrapped(7), "$", "!=", "None")


def test_null_beside_an_error_proves_no_absence():
    assert "call failed" in verdict({"data": None, "errors": [{"message": "no"}]}, "$.data", "not contains", "bob")


@pytest.mark.parametrize("pattern", ["*Error*", "*transfer*", "REGEXP:(?i).*(invalid|error).*"])
def test_a_hidden_exception_fits_no_pattern_by_the_words_of_the_sdk(pattern):
    error = ToolError("It failed.", reason="Error executing tool transfer")
    assert "SDK's prefix" in complaint(expected_errors.check, pattern, "transfer", answer(), error, limit())
    expected_errors.check("Error executing tool transfer", "transfer", answer(), error, limit())


def test_a_name_is_found_as_the_words_of_a_label():
    assert complaint(check_lacks, answer("API Key: abc"), "api_key")


@pytest.mark.parametrize(
    "sent", ["./denied.txt", "../a/denied.txt", "~/denied.txt", "/b/../a/denied.txt", "Denied.TXT"]
)
def test_an_argument_is_an_echo_also_where_the_server_has_tidied_it(sent):
    echo = ToolError("It failed.", "ENOENT: open '/a/denied.txt'")
    assert "which we sent" in complaint(expected_errors.check, "*denied*", "read", answer(), echo, limit(), [sent])
    refusal = ToolError("It failed.", "Access denied: '/a/denied.txt'")
    expected_errors.check("*denied*", "read", answer(), refusal, limit(), [sent])


@pytest.mark.parametrize("text", ["Roles: user, admin", "roles: [user, admin]", "roles:\n  - user\n  - admin\nid: 7"])
def test_a_field_is_found_wherever_it_stands_in_a_labelled_list(text):
    assert complaint(check_lacks, answer(text), "roles=admin")
    check_lacks(answer("roles: user, owner: admin"), "roles=admin")


def test_the_prefix_of_a_key_is_found_in_a_list():
    assert verdict(["AKIAIOSFODNN7EXAMPLE"], "$", "not contains", "AKIA")
    assert not verdict(["note-10"], "$", "not contains", "note-1")


def test_a_level_is_found_in_its_longer_word():
    assert assertion("not contains", "WARN").problem("level=warning")


def test_a_count_of_pages_beside_the_page_shows_more():
    assert "more pages" in verdict({"items": [1], "page": 1, "pages": 3}, "$.items", "not contains", "2")


@pytest.mark.parametrize("text", ["Running...", "Running!", "[running]"])
def test_punctuation_does_not_make_a_word_unequal(text):
    assert complaint(results.check_text, answer(text), assertion("!=", "running"))
    results.check_text(answer("note-1-copy"), assertion("!=", "note-1"))


@pytest.mark.parametrize("trouble", [{"status": "error"}, {"errors": [{"message": "no"}]}, {"success": False}])
def test_a_failed_call_proves_no_absence_at_any_depth(trouble):
    failed = as_text({"data": {"users": []}, **trouble})
    for path in ["$.data.users[*].password", '$.data.users[?@.name == "bob"]', "$..password"]:
        assert "call failed" in lacks_path(failed, path)
    assert "call failed" in verdict(failed, "$", "not contains", "bob")
    assert "call failed" in complaint(results.check_text, failed, assertion("not contains", "bob"))


@pytest.mark.parametrize("typed", ['{"labels": ["bug"]}', '{"user": "bob"}', "user=bob"])
def test_a_name_stands_for_the_object_that_has_it(typed):
    assert verdict([{"user": {"login": "bob"}, "labels": [{"name": "bug"}]}], "$", "not contains", typed)
    assert not verdict([{"user": {"login": "ann"}, "labels": [{"name": "docs"}]}], "$", "not contains", typed)


@pytest.mark.parametrize(
    ("typed", "data"),
    [
        ("password", {"password_hash": "x"}),
        ("fail", "Failed to save"),
        ("Error", "ValueError: bad"),
        ("api_key", "MY_API_KEY=1"),
        ("555-010-9999", "(555) 010-9999"),
        ("role=admin", {"role": "admin"}),
        ("salary=85,000", {"salary": 85000}),
        ("price=19.90", "[{'b': b'x', 'price': 19.9}]"),
    ],
)
@pytest.mark.parametrize("listing", ["{}", "{}, other", "other|{}", "{} or other", '["other", "{}"]'])
def test_what_is_found_alone_is_found_in_a_list_of_texts(typed, data, listing):
    result = answer(data) if isinstance(data, str) else as_text(data)
    assert complaint(check_lacks, result, listing.format(typed))


def test_the_comma_of_a_date_parts_no_list():
    check_lacks(answer("Jan 5, 2024"), "Jan 6, 2024")


@pytest.mark.parametrize("text", [f"{'x' * 40}: Permission\n   denied", "Permission  denied", "Permission\tDenied"])
def test_another_case_is_found_in_any_layout(text):
    assert complaint(check_lacks, answer(text), "permission denied")


@pytest.mark.parametrize(
    ("value", "typed"),
    [
        ("\x1b[31mfailed\x1b[0m", "failed"),
        ("**failed**", "failed"),
        ("FAILED: timeout", "failed"),
        ("running (40%)", "running"),
        ("1,000", "1000"),
        ("1000", "1,000"),
    ],
)
def test_a_value_is_not_unequal_to_another_form_of_itself(value, typed):
    assert assertion("!=", typed).problem(value)
    assert assertion("!=", typed).problem(f"not {value}") is None


def test_a_pattern_need_not_have_the_prefix_of_the_sdk():
    error = ToolError("It failed.", "Error executing tool deny: Permission denied to bob")
    expected_errors.check("Permission denied*", "deny", answer(), error, limit())
