"""Each form of a text that the docs list is found in each place, by each negative assertion, alone or in a list."""

import json

import pytest
from assertions.verdicts import answer, assertion, check_lacks, complaint, limit, verdict

from RobotMCPLibrary.assertions import paging, results, tool_names

FORMS = [
    ("a@b.c", "a%40b.c"),
    ("R&D", "R&amp;D"),
    ("it's late", "it\u2019s\u00a0late"),
    ("John Smith", "**John** Smith"),
    ("José", "Jose\u0301"),
    ("failed", "\x1b[31mfailed\x1b[0m"),
    ("permission denied", f"{'x' * 40} Permission\n    denied"),
    ("fail", "Failed to save"),
    ("ERROR", "level=error"),
    ("WARN", "a warning"),
    ("ERROR", "Found 3 errors"),
    ("API_KEY", "my api_keys"),
    ("Postgres", "see postgresql://db"),
    ("Password", "PGPASSWORD=1"),
    ("Smith", "jsmith@x.io"),
    ("FAIL", "test failures: 2"),
    ("85000", "$85,000"),
    ("555-010-9999", "(555) 010-9999"),
    ("admin=true", '{"admin":true}'),
    ("admin:true", "{'admin': True}"),
    ("role=admin", "**Role:** admin"),
    ("role=admin", "role:admin"),
    ("role:admin", "Role: admin"),
    ("user.role=admin", '{"user": {"role": "admin"}}'),
    ("role=admin", "id,role\n7,admin"),
    ("exception", "a NullPointerException"),
    ("api_key", "MY_API_KEY=1"),
    ("sk-*", "key sk-abc"),
    ("sk-???", "key sk-abc"),
    ("sk-.*", "key sk-abc"),
]
LISTINGS = ["{}", "{}, zzz", "zzz|{}", '["zzz", "{}"]']
DRESSINGS = {
    "plain": lambda said: said,
    "among lines": lambda said: f"first line\n\n{said}\n\nlast line",
    "in JSON": lambda said: json.dumps({"note": said}),
}


def complaints(typed, text):
    rows = {"rows": [{"note": text}], "notes": [text]}
    structured = answer("done", structuredContent=rows)
    yield "text", complaint(results.check_text, answer(text), assertion("not contains", typed))
    yield "result", complaint(check_lacks, answer(text), typed)
    yield "structured", complaint(check_lacks, structured, typed)
    yield "stderr", assertion("not contains", typed).problem(text)
    for path in ["$", "$.rows", "$.notes", "$.rows[0].note", "$.rows[*].note", "$..note"]:
        yield path, verdict(structured, path, "not contains", typed)


@pytest.mark.parametrize(("typed", "said"), FORMS)
def test_a_form_is_found_however_it_is_asked_for(typed, said):
    missed = [
        (listing, name, place)
        for listing in LISTINGS
        for name, dress in DRESSINGS.items()
        for place, message in complaints(listing.format(typed), dress(said))
        if not message
    ]
    assert missed == []


@pytest.mark.parametrize("typed", sorted({typed for typed, _ in FORMS}))
def test_no_form_is_found_in_a_harmless_text(typed):
    for listing in LISTINGS:
        assert [place for place, message in complaints(listing.format(typed), "All is well: 3 notes") if message] == []


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("7", "7.0"),
        ("in progress", "IN_PROGRESS"),
        ("running", " RUNNING\n"),
        ("running", "running (50%)"),
        ("failed", "**failed**"),
        ("failed", "❌ failed"),
        ("failed", "[FAILED]"),
        ("failed", "JobStatus.FAILED"),
        ("failed", "TASK_STATE_FAILED"),
        ("failed", "failed - timeout"),
        ("failed", "Failed. Try again"),
        ("failed", "failed, will retry"),
        ("85000", "$85,000"),
        ("555-010-9999", "(555) 010-9999"),
        ("sk-*", "sk-abc"),
    ],
)
@pytest.mark.parametrize("listing", [*LISTINGS, "('zzz', '{}')"])
def test_a_spelling_is_not_unequal_however_it_is_asked_for(typed, value, listing):
    expected = listing.format(typed)
    for path in ["$.rows[0].state", "$.rows[*].state"]:
        assert verdict({"rows": [{"state": value}]}, path, "!=", expected)
        assert not verdict({"rows": [{"state": "done"}]}, path, "!=", expected)
    assert complaint(results.check_text, answer(value), assertion("!=", expected))


@pytest.mark.parametrize("typed", ["{admin: true}", '{"role": admin}', "{“role”: “admin”}", '{"n": 5 "role": "admin"}'])
def test_an_object_that_is_not_quite_json_is_still_found(typed):
    assert complaint(check_lacks, answer('{"admin":true,"role":"admin"}'), typed)


@pytest.mark.parametrize("sign", ["next_cursor: abc", "has_more: true", "Showing 10 of 250", "... and 48 more"])
def test_words_that_tell_of_more_stop_an_absence(sign):
    assert "more pages" in complaint(results.check_text, answer(f"Ann\n{sign}"), assertion("not contains", "Bob"))
    results.check_text(answer("Ann\nShowing 1 of 1\nnext_cursor: None"), assertion("not contains", "Bob"))


def test_two_currencies_are_unequal():
    assert assertion("!=", "$5").problem("£5") is None


@pytest.mark.parametrize("path", ["$", "$[*]"])
def test_rows_are_not_unequal_to_some_of_their_fields(path):
    assert verdict([{"name": "bob", "role": "admin"}], path, "!=", '[{"name": "bob"}]')
    assert not verdict([{"name": "ann", "role": "admin"}], path, "!=", '[{"name": "bob"}]')


@pytest.mark.parametrize(("value", "expected"), [("", None), ("", "null"), ([], None), (2**53 + 1, f"{2**53 + 1}.0")])
def test_an_empty_value_is_not_unequal_to_null_nor_a_number_to_its_float(value, expected):
    assert assertion("!=", expected).problem(value)


def test_fields_with_spaces_between_them_are_each_sought():
    assert complaint(check_lacks, answer('{"name": "bob", "role": "admin"}'), "role=admin name=bob")


def test_not_each_truncation_is_one_of_the_answer():
    results.check_text(answer("Table users was truncated."), assertion("not contains", "Bob"))
    assert complaint(results.check_text, answer("Ann ... [truncated]"), assertion("not contains", "Bob"))


@pytest.mark.parametrize("rest", [{"error": "timeout, partial page"}, {"total": 50}])
def test_a_page_with_items_may_still_show_that_some_are_missing(rest):
    assert complaint(paging.collect, lambda _: answer(json.dumps({"items": [1], **rest})), "$.items", None, 5)


def test_a_status_beside_items_may_be_what_they_were_picked_by():
    page = answer('{"items": [1], "status": "failed", "total": 1}')
    assert paging.collect(lambda _: page, "$.items", None, 5).items == [1]


def test_a_word_is_a_tool_behind_the_prefix_that_all_tools_have():
    assert complaint(tool_names.check_absent, ["git_commit", "git_log", "git_diff"], "commit", "It", limit())
    tool_names.check_absent(["calculator_add", "git_log", "git_diff"], "add", "It", limit())


def test_a_symbol_tells_two_words_apart():
    results.check_text(answer("C++"), assertion("!=", "C#"))
