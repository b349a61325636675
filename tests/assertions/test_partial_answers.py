"""A result that may be only a part of the answer proves no absence."""

import json

import pytest
from assertions.test_other_readings import lacks_path
from assertions.verdicts import answer, as_text, assertion, complaint, verdict

from RobotMCPLibrary.assertions import paging, results, stderr


@pytest.mark.parametrize("envelope", [{"_meta": {"nextCursor": "b"}}, {"nextCursor": "b"}])
@pytest.mark.parametrize(("first", "last", "path"), [({"ids": ["a"]}, {"ids": ["z"]}, "$.ids"), (["a"], ["z"], "$")])
def test_a_cursor_beside_the_content_counts(envelope, first, last, path):
    pages = {None: answer(json.dumps(first), **envelope), "b": as_text(last)}
    assert "more pages" in verdict(pages[None], path, "not contains", "z")
    assert paging.collect(pages.get, path, None, 60).items == ["a", "z"]


def test_a_last_page_may_leave_its_list_out():
    pages = {None: as_text({"ids": ["a"], "nextCursor": "b"}), "b": as_text({})}
    assert paging.collect(pages.get, "$.ids", None, 60).items == ["a"]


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


def test_pages_that_fall_short_of_their_total_fail():
    pages = {None: as_text({"ids": [1], "nextCursor": "b"}), "b": as_text({"ids": [2], "total": 5})}
    assert "$.total suggests that more" in complaint(paging.collect, pages.get, "$.ids", None, 60)


def test_a_cursor_in_a_block_of_its_own_counts():
    pages = {None: answer("[1]", '{"nextCursor": "b"}'), "b": answer("[2]", '{"nextCursor": null}')}
    assert paging.collect(pages.get, "$[0]", None, 60).items == [1, 2]
    assert "more pages" in verdict(answer("[1]", "Next cursor: b"), "$[*]", "!=", "2", results.Source.text)


def test_the_fields_of_the_only_row_are_not_counted_as_rows():
    assert "no verdict" in verdict({"a": 1, "b": 2}, "$", "validate", "len(value) >= 2")
    assert not verdict({"a": 1, "b": 2}, "$", "validate", "len(value.keys()) == 2")


def test_an_empty_list_beside_an_error_proves_nothing():
    assert "the call failed" in verdict({"ids": [], "error": "db down"}, "$.ids[*]", "!=", "7")
    assert "the call failed" in lacks_path(as_text({"ids": [], "error": "db down"}), "$.ids[?@ == 7]")


def test_a_complaint_about_our_probe_is_named():
    lacks = assertion("not contains", "WARNING")
    assert "protocol=" in complaint(stderr.check_stderr, lacks, "WARNING\nready", "It", 8)
    assert "protocol=" not in complaint(stderr.check_stderr, lacks, "starting\nWARNING", "It", 8)


@pytest.mark.parametrize("expression", ["len(value) > 0", '"admin" not in value', "list(value) == sorted(value)"])
@pytest.mark.parametrize("wrapper", [{"result": []}, {"content": "admin"}, {"count": 1, "rows": ["admin"]}])
def test_an_expression_is_not_applied_to_the_wrapper(wrapper, expression):
    assert "an object around $." in verdict(answer(structuredContent=wrapper), "$", "validate", expression)


def test_an_expression_that_knows_of_the_wrapper_is():
    result = answer(structuredContent={"count": 1, "rows": ["a"]})
    assert not verdict(result, "$", "validate", 'len(value["rows"]) == value["count"]')
    assert not verdict(result, "$", "validate", 'value["count"] == 1')


def test_a_path_for_rows_does_not_go_into_the_only_row():
    row = as_text({"id": 1, "owner": {"id": 5}})
    assert "one row" in lacks_path(row, "$[?@.id == 1]")
    assert "one row" in verdict(row, "$[*].id", "contains", "5")
    assert not verdict({"ann": {"id": 1}, "bob": {"id": 2}}, "$[*].id", "==", "[1, 2]")
