import pytest
from assertions.verdicts import as_text, complaint, verdict

from RobotMCPLibrary.assertions import paging


def collect(pages, path="$.ids", next_path=None):
    """Each page's cursor is the index of the next."""
    return paging.collect(lambda cursor: as_text(pages[cursor or 0]), path, next_path, 60).items


@pytest.mark.parametrize(
    "sign",
    [
        {"page": 1, "total_pages": 3},
        {"meta": {"pageCount": "3"}},
        {"pageInfo": {"endCursor": "b"}},
        {"pageInfo": {"hasNextPage": True}},
        {"NextContinuationToken": "b"},
        {"IsTruncated": True},
        {"next_url": "https://example.com/2"},
        {"@odata.nextLink": "https://example.com/2"},
        {"links": {"next": {"href": "/2"}}},
        {"LastEvaluatedKey": {"id": 1}},
        {"isLast": False},
        {"total_count": 3},
        {"total": 3, "offset": 0},
        {"next": "b"},
        {"after": "b"},
        {"count": 9, "limit": 1},
        {"offset": "itr1/rec1"},
        {"links": [{"rel": "next", "href": "/2"}]},
        {"metadata": {"continue": "b"}},
        {"nextCursor": None, "has_more": True},
        {"nextCursor": None, "total_pages": 3},
    ],
)
def test_the_first_of_several_pages_does_not_pass_for_all(sign):
    assert "suggests that more follows page 1" in complaint(collect, [{"ids": [1], **sign}])


@pytest.mark.parametrize(
    "sign",
    [
        {},
        {"total_pages": 1, "total_count": 1},
        {"pageInfo": {"endCursor": "b", "hasNextPage": False}},
        {"next_url": None, "prev_cursor": "a"},
        {"IsTruncated": False},
        {"total": 36.5},
        {"rows": [{"next": "b"}]},
    ],
)
def test_an_only_page_is_all(sign):
    assert collect([{"ids": [1], **sign}]) == [1]


def test_pages_are_followed_to_the_end():
    pages = [{"ids": [1], "at": {"then": 1}, "total_pages": 2}, {"ids": [2], "total_pages": 2}]
    assert collect(pages, next_path="$.at.then") == [1, 2]


def test_a_cursor_path_that_is_null_may_be_the_wrong_one():
    assert "$.next suggests" in complaint(collect, [{"ids": [1], "prev": None, "next": 1}], next_path="$.prev")


def test_a_later_page_that_has_more_but_no_cursor_fails():
    pages = [{"ids": [1], "nextCursor": 1}, {"ids": [2], "hasMore": True}]
    assert "more follows page 2" in complaint(collect, pages)


def test_a_page_or_a_row_that_the_path_misses_fails():
    first = {"rows": [{"id": 1}], "nextCursor": 1}
    assert "leave out items on page 2" in complaint(collect, [first, {"note": "boom"}], "$.rows[*].id")
    assert "leave out items on page 2" in complaint(collect, [first, {"rows": [{}]}], "$.rows[*].id")
    assert collect([first, {"rows": []}], "$.rows[*].id") == [1]
    assert collect([first, {"rows": []}], "$..id") == [1]


def test_no_items_are_believed_only_of_a_list_that_is_there():
    assert collect([{"rows": []}], "$.rows[*].id") == []
    assert "leave out" in complaint(collect, [{"rows": []}], "$.rwos[*].id")
    assert "matches nothing" in complaint(collect, [{"rows": [{"id": 1}]}], "$..di")


@pytest.mark.parametrize(
    ("last", "next_path"),
    [
        ({"pageInfo": {"endCursor": 9, "hasNextPage": False}}, "$.pageInfo.endCursor"),
        ({"nextCursor": 9, "has_more": False}, None),
        ({"nextCursor": 9, "meta": {"isLast": True}}, None),
    ],
)
def test_a_cursor_on_a_page_that_says_it_is_the_last_is_not_followed(last, next_path):
    first = {"ids": [1], "nextCursor": 1, "pageInfo": {"endCursor": 1}}
    assert collect([first, {"ids": [2], **last}], next_path=next_path) == [1, 2]


@pytest.mark.parametrize("other", [{"comments": {"hasMore": False}}, {"has_more_comments": False}])
def test_the_end_of_another_list_ends_nothing(other):
    first = {"ids": [1], "nextCursor": 1, **other}
    assert collect([first, {"ids": [2]}]) == [1, 2]
    assert "more pages" in verdict(first, "$.ids", "not contains", "2")


@pytest.mark.parametrize(
    ("fields", "has_more"),
    [
        ({"cursor": "abc"}, True),
        ({"cursor": "abc", "nextCursor": None}, False),
        ({"page_count": 12}, False),
        ({"page_count": 12, "page": 1}, True),
        ({"meta": {"page_count": 12}}, True),
    ],
)
def test_what_shows_a_further_page_to_a_negative_assertion(fields, has_more):
    assert bool(verdict({"ids": [1], **fields}, "$.ids", "not contains", "2")) == has_more


def test_a_page_whose_list_is_null_has_no_items():
    assert collect([{"ids": [1], "nextCursor": 1}, {"ids": None}]) == [1]
