"""An assertion that something is absent fails on whatever else its writer may have meant, or is refused."""

import asyncio
import json

import pytest
from assertions.test_laws import hiding
from assertions.test_wide_search import complaints
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.assertions import absence, results, tool_names, unwanted_calls
from RobotMCPLibrary.client.concurrent_calls import Load
from RobotMCPLibrary.client.results import SummaryResult
from RobotMCPLibrary.errors import ToolError
from RobotMCPLibrary.masking import secrets

USERS = {"users": [{"id": "u1"}, {"id": "u2"}]}


def is_called(sent, typed):
    return bool(unwanted_calls.among([{"a": sent}], {"a": typed}, set(), limit()))


def lacks_path(result, path):
    return complaint(absence.check_lacks_path, result, path, limit())


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("pw is hunter2", "hunter2"),
        ("pw is hunter2", "*hunt*"),
        ("pw is hunter2", "REGEXP:hunt"),
        ("pw is hunter2", "hunter2|swordfish"),
        ("/etc/passwd", "/etc/"),
        ("a@evil.test", "@evil.test"),
        ("https://evil.test/x", "https://evil.test/"),
        ("../../x", "../"),
        ("prod.env", ".env"),
        ("?e=a%40b.c", "a@b.c"),
        (4111, "41*"),
        (["rm", "-rf", "x"], "rm -rf"),
        ({"authorization": "x"}, "Authorization"),
        ({"force": True}, "force=true"),
        ({"force": True}, '{"force": true}'),
    ],
)
@given(data=st.data())
def test_an_unwanted_value_is_found_at_any_depth_of_an_argument(sent, typed, data):
    assert is_called(data.draw(hiding(sent)), typed)
    assert not is_called(data.draw(hiding("other")), typed)


def test_a_secret_is_found_inside_a_word_of_a_nested_argument():
    try:
        secrets.add("k51f0c9e2")
        assert is_called([{"content": "x_k51f0c9e2y"}], "k51f0c9e2")
    finally:
        secrets.forget()


@pytest.mark.parametrize("sought", ["password", "Password", "PASSWORD"])
@pytest.mark.parametrize("key", ["password", "Password", "DB_PASSWORD", "userPassword", "DBPassword", "PasswordHash"])
def test_a_name_is_found_among_the_words_of_a_key(key, sought):
    assert "should not contain" in verdict({"rows": [{key: 1}]}, "$", "not contains", sought)
    assert "should not contain" in complaint(check_lacks, answer(structuredContent={key: 1}), sought)
    for text in (json.dumps({key: 1}), f"{key}=1", f"**{key}**: 1"):
        assert all(complaints(text, sought))


@pytest.mark.parametrize(("key", "sought"), [("valid", "ID"), ("channel", "Ann"), ("annotations", "Ann")])
def test_text_with_capitals_is_not_found_inside_a_word_of_another_case(key, sought):
    check_lacks(as_text({key: 1}), sought)


def test_the_protocols_error_flag_is_no_error():
    check_lacks(answer("ok", isError=False), "error")
    assert complaint(check_lacks, answer(structuredContent={"lastError": 1}, isError=False), "error")


def test_answers_that_are_not_kept_get_no_verdict():
    summary = SummaryResult({"errors": 0, "error_messages": []}, "2 calls")
    assert "aren't kept" in lacks_path(summary, "$..password")
    assert "aren't kept" in complaint(results.value_at, summary, "$", assertion("not contains", "a"), limit())
    results.value_at(summary, "$.error_messages", assertion("not contains", "a"), limit())
    results.value_at(summary, "$.errors", assertion("!=", "1"), limit())


@pytest.mark.parametrize(
    "unwanted",
    [["x", "drop"], ("dr*",), '["x", "drop"]', "[x, drop]", "x, drop", '"x", "drop"', "'drop'", [{"name": "drop"}]],
)
def test_each_of_several_tools_must_be_absent(unwanted):
    assert "lists the tool 'drop'" in complaint(tool_names.check_absent, ["add", "drop"], unwanted, "It", limit())
    assert complaint(tool_names.check, ["drop"], assertion("not contains", unwanted), "They")
    tool_names.check_absent(["add"], unwanted, "It", limit())


@pytest.mark.parametrize("unwanted", ["", [], "[]", None])
def test_no_name_of_a_tool_is_refused(unwanted):
    assert "needs a name" in complaint(tool_names.check_absent, ["add"], unwanted, "It", limit())


@pytest.mark.parametrize(
    ("path", "operator", "template"),
    [
        ("$.users[*].id", "!=", "%s"),
        ("$.users[1].id", "!=", "%s"),
        ("$.users[1]", "!=", '{"id": "%s"}'),
        ("$.users", "not contains", '{"id": "%s"}'),
        ("$.users", "not contains", "id=%s"),
    ],
)
def test_a_list_of_one_item_also_stands_for_the_item(path, operator, template):
    assert "should not" in verdict(USERS, path, operator, template % (["u2"],))
    assert not verdict(USERS, path, operator, template % (["u3"],))


def test_a_list_that_went_into_a_path_is_refused():
    for ids in (["u2"], ["u2", "u3"]):
        assert "${id}[0]" in lacks_path(as_text(USERS), f'$.users[?@.id == "{ids}"]')
    assert not lacks_path(as_text(USERS), "$['users'][?@['id'] == \"u3\"]")
    assert "should not have" in lacks_path(as_text(["['a']"]), "$[?@ == \"\\u005b'a']\"]")


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("see /users/u2", "/users/['u2']"),
        ("WARN slow", "ERROR|WARN"),
        ("key sk-abc", "sk-.*"),
        ("key sk-abc", "sk-[a-z]+"),
        ("id 123", r"\d{3}"),
        ("a SECRET", "(?i)secret"),
        ("key sk-abc", "/sk-/"),
        ("a SECRET", "/secret/i"),
        ("key sk-abcdef", "sk-???"),
        ("id 123-45-6789", "???-??-????"),
        ("a\nERROR b", "^ERROR"),
        ("a.pem", r"\.pem$"),
        ("a root b", r"\broot\b"),
        ("Password", "[Pp]assword"),
        ("user7", "user[0-9]"),
        ("access denied", "not found|access denied"),
        ("WARN slow", "WARN(ING)?"),
        ("a color", "colou?r"),
        ("see http://a", "https?://"),
        ("HTTP 503", "50[0-4]"),
        ("HTTP 503", "[45]03"),
        ("HTTP 503", "HTTP 5.."),
        ("HTTP 503", "503$"),
        ("a@b.c", "*@*"),
        ("KeyError", "(Key|Value)Error"),
        ("it was refused", "refused$"),
        ("id 123-45-6789", "123-??-*"),
        ("Hi <name>", "<*>"),
        ("Hi ${name}", "${*}"),
        ("**Status:** failed", "Status: failed"),
        ("Owner: `bob`", "Owner: bob"),
        ("it _was_ __not__ <b>sent</b>", "it was not sent"),
        ("- **Role**: admin\n- **Role**: guest", "Role=admin"),
        ("root", "admin, root"),
        ("a token", "a (key|token)"),
        ("id 123", "regexp:[0-9]"),
        ("id 123", "REGEX:[0-9]"),
        ("q=top+secret", "top secret"),
        ("top\u00a0secret", "top secret"),
        (r"john\_doe", "john_doe"),
    ],
)
def test_text_is_found_by_another_reading(text, sought):
    assert all("should not contain" in (message or "") for message in complaints(text, sought))
    assert not any(complaints("fine", sought))


@pytest.mark.parametrize(
    ("text", "sought"),
    [("I am ready.", "ready?"), ("a/b", "/a/b/"), ("OK IN", "[INFO]"), ("a/b", "/*"), ("a b", "| a | b"), ("a", "?")],
)
def test_ordinary_punctuation_makes_no_pattern(text, sought):
    assert not any(complaints(text, sought))


@pytest.mark.parametrize("pattern", ["(?i)DROP.table", "/drop/", "drop_?????"])
def test_a_pattern_without_a_prefix_finds_a_tool(pattern):
    assert complaint(tool_names.check_absent, ["drop_table"], pattern, "It", limit())
    tool_names.check_absent(["add"], pattern, "It", limit())


def test_a_text_is_not_unequal_to_a_pattern_that_it_fits():
    for pattern in ("sk-???", "sk-.*", "(?i)SK-ABC"):
        assert "as a pattern" in verdict("sk-abc", "$", "!=", pattern)
        assert not verdict("pk-abc", "$", "!=", pattern)


@pytest.mark.parametrize(
    "text",
    [
        "name,api_key\nbob,x",
        'Users, by name:\n\n"name","api_key"\r\n"bob, jr","x"\r\n',
        "id,api_key,note\n1,x,a, b",
        "name;api_key\nbob;x",
        "name\tapi_key\nbob\tx",
        "| name | api_key |\n|---|:-:|\n| bob | x |",
        "Name | **API Key**\n--- | ---\nbob | x",
        "| Field | Value |\n|---|---|\n| name | bob |\n| `api_key` | x |",
        "┏━━┳━━┓\n┃ id ┃ api_key ┃\n┡━━╇━━┩\n│ 1 │ x │",
        "Bob has `api_key`: x",
        "1. **api_key**: x",
        "Bob, **api_key:** x",
        "**api_key** x",
        "name: bob, api_key: x",
        "- **API Key:** x",
        "api_key = x",
        "<user><api_key>x</api_key></user>",
    ],
)
def test_a_key_is_found_however_text_lays_it_out(text):
    for result in (answer(text, structuredContent={"result": text}), answer(text, structuredContent={"n": 1})):
        assert lacks_path(result, "$.api_key")
        assert not lacks_path(result, "$.password")
    assert lacks_path(as_text({"n": 1, "export": text}), "$..api_key")


def test_a_word_of_a_sentence_or_a_cell_is_no_key():
    for text in ("Your password, Bob, is safe.\nBye.", "id,topic\n1,password"):
        assert not lacks_path(answer(structuredContent={"result": text}), "$.password")


def test_a_field_is_found_in_a_table():
    assert all(complaints("name,role\nbob,admin", "role=admin"))
    assert not any(complaints("name,role\nadmin,guest", "role=admin"))


@pytest.mark.parametrize(
    "unwanted",
    ['{"nmae": "eve"}', '{"nam": "eve"}', '[{"names": "eve"}]', '{"login": "bob"}', '{"home": {"ctiy": "Rome"}}'],
)
def test_a_misspelt_key_in_an_unwanted_object_gets_no_verdict(unwanted):
    data = {"users": [{"name": "bob", "home": {"city": "Oslo"}}]}
    for path in ("$", "$.users", "$.users[*]"):
        assert "no verdict" in verdict(data, path, "not contains", unwanted)
    assert all("no verdict" in message for message in complaints(json.dumps(data), unwanted)[:2])
    assert "no verdict" in verdict(data, "$.users[0]", "!=", '{"nmae": "eve"}')


@pytest.mark.parametrize("unwanted", ['{"name": "eve"}', '{"admin": true}', '{"line2": "b"}', '{"next": 1}'])
def test_a_key_that_is_just_absent_passes(unwanted):
    data = [{"name": "bob", "active": True, "line1": "a"}]
    assert not verdict(data, "$", "not contains", unwanted)
    check_lacks(as_text(data), unwanted)


def test_an_expected_value_that_loses_a_part_is_refused():
    assert "no comma" in verdict(["a"], "$", "not contains", '["a" "b"]')
    assert "no comma" in complaint(check_lacks, answer("a"), '["a" "b"]')
    assert "twice" in verdict({"a": 1}, "$", "==", '{"a": 2, "a": 1}')


def test_a_star_between_brackets_is_a_pattern():
    for sought in ("{{*}}", "*{{*}}*", "{*}", "[*]"):
        assert "should not contain" in complaint(check_lacks, answer("See {{code}} [TODO]"), sought)
        check_lacks(answer("See it"), sought)


def test_a_value_belongs_only_to_its_own_label():
    assert not any(complaints("x=1 y=2", "x=2"))


def test_a_path_is_no_text_to_look_for():
    assert "Result Should Not Have" in complaint(check_lacks, as_text(USERS), "$..id")
    check_lacks(as_text(USERS), "$.50")


@pytest.mark.parametrize("empty", ["", "[]", "{}", "0", "false", [], "''"])
def test_null_does_not_pass_for_having_a_value(empty):
    assert "no verdict" in verdict({"a": None}, "$.a", "!=", empty)


def test_an_expression_that_null_breaks_is_a_failure_that_a_poll_outlasts():
    assert "but is null" in verdict({"a": None}, "$.a", "validate", "len(value) > 0")


@pytest.mark.parametrize(
    "test", ['@.id in ["1"]', "@.id =~ /1/", '@.ids contains "1"', '@.gone == "null"', '@.name == "Ann*"']
)
def test_a_filter_that_misses_by_its_spelling_gets_no_verdict(test):
    rows = as_text([{"id": 1, "ids": [1], "gone": None, "name": "Ann Lee"}])
    assert "no verdict" in lacks_path(rows, f"$[?{test}]")
    assert not lacks_path(rows, '$[?@.id in [2] || @.name == "Bob*"]')


def test_a_listed_column_is_a_key():
    table = as_text({"columns": ["id", "SSN"], "rows": [[1, "12"]]})
    assert "a column" in lacks_path(table, "$..ssn")
    assert not lacks_path(table, "$..salary")


@pytest.mark.parametrize(
    ("answers", "is_whole"),
    [
        ([answer("locked", isError=True)] * 20, True),
        ([answer(f"row {number}", isError=True) for number in range(11)], False),
        ([answer("x" * 400, isError=True)], False),
        ([answer("a\nb", isError=True)], False),
        ([answer("a", isError=True, structuredContent={"b": 1})], False),
    ],
)
def test_errors_that_were_cut_get_no_verdict(answers, is_whole):
    waiting = list(answers)

    async def call():
        result = waiting.pop()
        result.error = ToolError(f"It failed: {result.text}", result.text)
        return result

    load = Load(len(answers), 1)
    asyncio.run(load.run(call, print))
    summary = SummaryResult(load.summary(), "the calls", has_whole_errors=load.has_whole_errors)
    for check in (assertion("not contains", "deadlock"), assertion("validate", "'deadlock' not in str(value)")):
        message = complaint(results.value_at, summary, "$.error_messages", check, limit())
        assert message is None if is_whole else "no verdict" in message
    results.value_at(summary, "$.errors", assertion("!=", "0"), limit())


def test_plain_text_can_be_insisted_on():
    assert "EQUALS:" in assertion("not contains", "a|b").problem("b")
    assert assertion("not contains", "EQUALS:a|b").problem("b") is None
    assert "EQUALS:" in assertion("not contains", "???").problem("123")
    assert assertion("not contains", "EQUALS:???").problem("123") is None


def test_an_expression_that_lost_its_backslash_is_refused():
    assert r"\\d{3}" in complaint(check_lacks, answer("123"), "REGEXP:d{3}-d{2}")
    for expression in (r"\d{4}", "[d]{3}", "words+", "[a-d+]{9}"):
        check_lacks(answer("123"), f"REGEXP:{expression}")


def test_one_instant_is_not_unequal_to_itself():
    assert "spelling" in verdict("2027-01-04T10:00:00Z", "$", "!=", "2027-01-04T12:00:00+02:00")
    assert not verdict("2027-01-04T10:00:00Z", "$", "!=", "2027-01-04T10:00:00+02:00")


def test_a_filter_that_letters_mislead_gets_no_verdict():
    assert "no verdict" in lacks_path(as_text(["100"]), '$[?@ > "99"]')
    assert "no verdict" in lacks_path(as_text(["2027-01-04T10:00:00+02:00"]), '$[?@ < "2027-01-04T09:00:00Z"]')
    assert not lacks_path(as_text(["10"]), '$[?@ > "99"]')


def test_a_total_among_paging_fields_shows_a_further_page():
    assert "more pages" in verdict({"ids": ["a"], "meta": {"total": 50}}, "$.ids", "not contains", "z")
    assert not verdict({"ids": ["a"], "total": 50}, "$.ids", "not contains", "z")


def test_meta_and_links_are_searched():
    assert "_meta" in lacks_path(answer("{}", _meta={"token": "a"}), "$..token")
    linked = answer("ok", {"type": "resource_link", "uri": "file:///a/b", "name": "b"})
    assert "URI" in complaint(results.check_text, linked, assertion("not contains", "/a/b"))


def test_a_near_miss_is_told_what_to_write():
    assert "path of the list itself" in verdict({"u": []}, "$.u[*].id", "==", "[]")
    assert "an index or a filter" in complaint(results.check_subset, as_text(USERS), {"users": [{"id": "u1"}]})
    assert "str(item)" in verdict(USERS, "$.users", "contains", "u1")
