import base64
import json

import pytest
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict

from RobotMCPLibrary.assertions import absence, content, expected_errors, matching, results, tool_names
from RobotMCPLibrary.assertions.results import Source
from RobotMCPLibrary.client.results import PagesResult, RpcErrorResult, SummaryResult
from RobotMCPLibrary.errors import ToolError

ROWS = json.dumps([{"id": 1, "secret": "n7"}])
WRAPPED = answer(ROWS, structuredContent={"content": ROWS})


def embedded(**fields):
    return {"type": "resource", "resource": {"uri": "a://b", **fields}}


def test_a_path_goes_into_the_json_text_when_asked():
    assert verdict(WRAPPED, "$[0].id", "==", "1", Source.text) is None
    assert "source=text" in verdict(WRAPPED, "$[0].id", "==", "1")


def test_a_source_that_is_missing_fails():
    assert "has no structured content" in verdict(as_text({"a": 1}), "$.a", "==", "1", Source.structured)
    assert "has no JSON text" in verdict(answer("one", structuredContent={"a": 1}), "$.a", "==", "1", Source.text)


def test_a_negative_assertion_holds_in_both_sources_unless_one_is_named():
    result = answer('{"ids": ["n7"], "key": 1}', structuredContent={"ids": []})
    assert "in the JSON text" in verdict(result, "$.ids", "not contains", "n7")
    assert verdict(result, "$.ids", "not contains", "n7", Source.structured) is None
    assert "in its JSON text" in complaint(absence.check_lacks_path, result, "$.key", limit())
    absence.check_lacks_path(result, "$.key", limit(), Source.structured)


@pytest.mark.parametrize(
    ("result", "sought"),
    [
        (answer("fine", structuredContent={"a": [{"b": "see n7."}]}), "n7"),
        (answer("fine", structuredContent={"n7": 1}), "n7"),
        (answer("fine", _meta={"trace": "n7"}), "n7"),
        (answer("fine", embedded(text="n7")), "n7"),
        (answer({"type": "resource_link", "uri": "notes://n7", "name": "a"}), "n7"),
        (answer(embedded(blob=base64.b64encode(b"\xff see n7").decode())), "n7"),
        (answer("n", "7"), "n7"),
        (answer("No access to n7", isError=True), "n7"),
        (RpcErrorResult({"code": 1, "message": "No", "data": {"id": "n7"}}, "the call"), "n7"),
        (PagesResult([1, 2], [as_text({"ids": [1], "debug": "n7"}), as_text({"ids": [2]})]), "n7"),
        (answer(json.dumps(json.dumps({"name": 'Zoë "Z" 😀'}))), 'Zoë "Z" 😀'),
        (answer("fine", structuredContent={"id": 1234}), "23"),
        (answer("Order 1234"), 1234),
        (answer("Hello, bob"), '["alice", "bob"]'),
        (WRAPPED, '{"secret":"n7"}'),
        (answer('Found: {"id":1,"name":"bob"}'), {"name": "bob"}),
    ],
)
def test_what_is_anywhere_is_found(result, sought):
    assert "should not contain" in complaint(check_lacks, result, sought)
    check_lacks(result, "elsewhere")


@pytest.mark.parametrize("sought", ["", None, [], {}])
def test_looking_for_nothing_is_refused(sought):
    assert "needs something to look for" in complaint(check_lacks, answer("a"), sought)


def test_answers_that_were_not_kept_cannot_be_searched():
    assert "aren't kept" in complaint(check_lacks, SummaryResult({"calls": 2}, "2 calls"), "n7")


def test_a_negative_assertion_on_text_holds_for_each_block():
    assert "A block of text" in complaint(results.check_text, answer("ok", "error"), assertion("!=", "error"))
    leaking = answer("ok", embedded(text="see n7"))
    assert "a resource" in complaint(results.check_text, leaking, assertion("not contains", "n7"))


def test_a_negative_assertion_on_content_holds_for_each_block_unless_one_is_named():
    result = answer(embedded(text="fine"), embedded(text="see n7"))
    lacks = assertion("not contains", "n7")
    assert "at index 1" in complaint(content.value_of, result, "resource", "text", None, lacks)
    assert content.value_of(result, "resource", "text", 0, lacks) == "fine"


def test_an_empty_object_in_a_subset_stands_for_an_empty_one():
    failed = as_text({"errors": {"a": "boom"}})
    assert "$.errors: expected {}" in complaint(results.check_subset, failed, {"errors": {}})
    results.check_subset(as_text({"errors": {}, "more": 1}), {"errors": {}})
    assert matching.resembles([failed.data], [{"errors": {}}], matching.equal)


@pytest.mark.parametrize(("count", "ending"), [(20, "got 1"), (21, "and more")])
def test_only_the_first_differences_are_listed(count, ending):
    assert complaint(results.check_subset, as_text([1] * count), [2] * count).endswith(ending)


@pytest.mark.parametrize(
    ("pattern", "said", "fits"),
    [
        ("*[403]*", "failed with status 500", False),
        ("*[403]*", "failed [403] here", True),
        ("[!a]*", "[!a] b", True),
        ("GLOB:*[45]0?", "failed with status 500", True),
        ("EQUALS: a*", "ab", False),
        ("STARTS: fail", "failed", True),
        ("STARTS", "failed", False),
        ("REGEXP:fail", "failed", False),
        ("Error: *", "Error: no", True),
    ],
)
def test_the_pattern_of_an_expected_error(pattern, said, fits):
    message = complaint(expected_errors.check, pattern, "tool", answer(said), ToolError(said, said), limit())
    assert (message is None) == fits


@pytest.mark.parametrize("pattern", ["delete_song", "delete*", "*_son?", "[dD]elete*", "REGEXP:del.*", "STARTS:del"])
def test_a_tool_that_fits_a_pattern_exists(pattern):
    names = ["add", "delete_song"]
    assert "lists the tool 'delete_song'" in complaint(tool_names.check_absent, names, pattern, "It", limit())
    assert "should not contain" in complaint(tool_names.check, names, assertion("not contains", pattern), "They")


def test_a_part_of_a_name_is_no_tool():
    tool_names.check_absent(["delete_song"], "delete", "It", limit())
    tool_names.check(["delete_song"], assertion("not contains", "delete"), "They")


def test_the_order_of_tools_does_not_matter():
    tool_names.check(["b", "a"], assertion("==", '["a", "b"]'), "They")
    assert "should not be" in complaint(tool_names.check, ["b", "a"], assertion("!=", '["a", "b"]'), "They")
