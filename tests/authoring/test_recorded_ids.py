"""Each session is a function of a server's ids and times. It is recorded with some, and run with others."""

import json
import re
import sys

import pytest
from authoring.sessions import add_suite, call, contract_of, data, read, refusal, rows_from, run_all, text
from cli.commands import assert_passes_robocop

from RobotMCPLibrary.servers.recordings.entries import Recorded

IDS = {
    "number": ((1, 2), (41, 42)),
    "large": ((100234, 100235), (7, 8)),
    "uuid": (
        ("3f2a9c1e-7b4d-4e0a-9c55-0d1e2f3a4b5c", "aa0e8400-e29b-41d4-a716-446655440000"),
        ("0c9d8e7f-1a2b-4c3d-8e9f-a0b1c2d3e4f5", "123e4567-e89b-42d3-a456-426614174000"),
    ),
    "code": (("n-17", "n-18"), ("n-4f0", "n-9")),
    "slug": (("brave-otter", "calm-heron"), ("shy-newt", "odd-lynx")),
    "dotted": (("a1.b+c=", "d2.e+f="), ("x9+.y", "z8=.w")),
}
TIMES = (("2026-03-01T10:00:00Z", "12 ms", 1772359200), ("2027-11-30T23:59:59.123+02:00", "1.5s", 1827611999))


def in_fields(one, two, now, took, epoch):
    milk = {"id": one, "title": "milk", "created_at": now, "ts": epoch}
    eggs = {"id": two, "title": "eggs", "created_at": now, "ts": epoch}
    return [
        call("list_notes", {"limit": 1}, data({"notes": [], "count": 0})),
        call("create_note", {"title": "milk"}, data(milk)),
        call("create_note", {"title": "eggs"}, text(json.dumps(eggs))),
        call("list_notes", {"limit": 2}, data({"notes": [milk, eggs], "count": 2, "took": took})),
        call("get_note", {"id": one}, data(milk)),
        call("tag", {"filter": {"note_ids": [two, one], "depth": 1}}, data({"tagged": 2, "state": "done"})),
        call("delete_note", {"note_id": one}, data({"deleted": True, "count": 1})),
        call("get_note", {"id": one}, refusal(f"There is no note {one}")),
    ]


def in_prose(one, two, now, took, epoch):
    return [
        call("create_note", {"title": "milk"}, f"Created note {one} at {now}."),
        call("create_note", {"title": "eggs"}, f"Saved 'eggs' with ID: {two}. It took {took}."),
        call("search", {"limit": 1}, "Found 1 match: milk"),
        call("get_note", {"id": two}, f"Note {two}: eggs (since {epoch})"),
        call("delete_note", {"id": one}, f"Deleted note {one}, done"),
        call("get_note", {"id": one}, error={"code": -32602, "message": f"No note {one} [*]"}),
    ]


def in_uris(one, two, now, took, epoch):
    link = {"type": "resource_link", "uri": f"notes://note/{one}", "name": "milk"}
    return [
        call("create_note", {"title": "milk"}, {"content": [link]}),
        call("create_note", {"title": "eggs"}, data({"message": f"Created note {two}.", "state": "done"})),
        read(f"notes://note/{one}", "milk"),
        call("link", {"to": {"uri": f"notes://note/{two}"}}, "done"),
        Recorded("resources/read", {"uri": f"notes://note/{two}"}, error={"code": -32002, "message": "It is done"}),
    ]


def two_kinds(fresh):
    user, note, again = (5, 9, 10) if fresh else (1, 1, 1)
    return [
        call("get_note", {"id": 1}, refusal("Not found")),
        call("create_user", {"name": "Ann 1"}, data({"id": user, "name": "Ann 1"})),
        call("create_note", {"user_id": user}, data({"id": note, "user_id": user, "version": 1})),
        call("get_user", {"id": user}, data({"id": user, "notes": [{"id": note}]})),
        call("add_comment", {"note_id": note, "stars": 1}, "done"),
        call("get_shelf", {"shelf_id": 1}, data({"shelf_id": 1})),
        call("delete_note", {"id": note}, "Deleted 1 note"),
        call("create_note", {"user_id": user}, data({"id": again, "user_id": user, "version": 1})),
        call("get_note", {"id": again}, "done"),
    ]


def in_keys_and_long_text(fresh):
    ids = [f"n-{number + 500 * fresh}" for number in range(100, 160)]
    job = "j-77" if fresh else "j-5"
    return [
        call("list_jobs", {}, data({"jobs": {job: {"state": "done"}}})),
        call("stop_job", {"id": job}, "stopped"),
        call("list_notes", {}, "All done:\n" + "\n".join(f"- {id}: a note" for id in ids)),
        call("get_note", {"id": ids[41]}, "milk"),
    ]


def under_two_names(fresh):
    id = 9 if fresh else 2
    return [
        call("find_note", {}, data({"uri": f"app://item/{id}", "label": f"Note {id}"})),
        read(f"app://item/{id}", f"Note {id}: milk"),
        call("find_page", {}, data({"uri": f"app://text/{id + 1}", "label": f"Page {id + 1}"})),
        read(f"app://text/{id + 1}", f"Page {id + 1}: milk"),
    ]


def counts_that_equal_an_id(fresh):
    id = 7 if fresh else 1
    return [
        call("create_order", {}, f"Created order {id}"),
        call("get_order", {"order_id": id}, f"Order {id}: quantity 1"),
        call("track", {"order_id": id}, f"Parcel {id}: done"),
        call("stock", {}, "In stock: 1"),
        call("count_orders", {}, "Count: 1"),
    ]


def unused_ids(fresh):
    number, code, clock = (88, "9e107d9d372bb682", "9:05:59 PM") if fresh else (3, "d41d8cd98f00b204", "10:00:00 AM")
    return [
        call("create_note", {}, f"Created note {number} at {clock}, done"),
        call("commit", {}, f"[main {code}] done"),
        call("create_tag", {}, data({"id": number, "elapsed_ms": number / 7, "etag": code, "state": "done"})),
    ]


def long_results(fresh):
    rows = [
        {"id": number + 9000 * fresh, "state": f"row {number} done" if number == 150 else "open"}
        for number in range(300)
    ]
    return [
        call("list_rows", {}, data({"rows": rows})),
        call("get_issue", {}, data({"id": 5 + fresh, **{f"field{n}": "open" for n in range(40)}, "last": "done"})),
        call("get_words", {}, data({"words": ["word"] * 200 + ["done"] + ["word"] * 200})),
        call("get_page", {}, "A line.\n" * 500 + "done\n" + "A line.\n" * 500),
    ]


def other_answers(fresh):
    picture = {"type": "image", "mimeType": "image/png", "data": "AAAA" if fresh else "BBBBBBBB"}
    embedded = {"type": "resource", "resource": {"uri": "shop://a", "text": "done"}}
    said = {"messages": [{"role": "user", "content": {"type": "text", "text": "Review milk"}}]}
    return [
        call("draw", {}, {"content": [picture, embedded]}),
        call("nothing", {}, {"content": []}),
        call("add", {"a": 2}, text("5") | {"structuredContent": {"result": 5}}),
        call("add", {"a": 5}, text("Sum: done") | {"structuredContent": {"sum": 8}}),
        call("unlisted", {"a": "1"}, error={"code": -32602, "message": "Not done", "data": {"why": "milk"}}),
        Recorded("prompts/get", {"name": "review", "arguments": {"name": "milk"}}, said),
        Recorded("prompts/get", {"name": "review"}, error={"code": -32602, "message": "Not done"}),
    ]


SESSIONS = {
    f"{session.__name__}_{kind}": (session(*recorded, *TIMES[0]), session(*fresh, *TIMES[1]))
    for session in (in_fields, in_prose, in_uris)
    for kind, (recorded, fresh) in IDS.items()
    if (session, kind) != (in_uris, "dotted")
} | {
    session.__name__: (session(False), session(True))
    for session in (
        two_kinds,
        under_two_names,
        counts_that_equal_an_id,
        in_keys_and_long_text,
        unused_ids,
        long_results,
        other_answers,
    )
}


def test_a_session_passes_with_other_ids_and_times(tmp_path):
    for name, (recorded, fresh) in SESSIONS.items():
        add_suite(tmp_path, name, recorded, fresh)
    run, tests = run_all(tmp_path)
    assert {name: test.message for name, test in tests.items() if not test.passed} == {}
    assert (len(tests), run.errors) == (len(SESSIONS), [])
    assert_passes_robocop(tmp_path)


def changed(one, old, new):
    """Returns the call with a change in its answer, or None if that has no such text."""
    before = json.dumps([one.result, one.error])
    after = re.sub(old, new, before)
    return Recorded(one.method, one.params, *json.loads(after)) if after != before else None


def test_each_changed_answer_fails(tmp_path):
    changes = [
        ("done|milk|eggs", "other"),
        (r'(count\\?": )1', r"\g<1>2"),
        ("(quantity|stock:|Count:|Parcel) [17]", r"\1 99"),
        ('"count": 0', '"count": "0"'),
        ('"isError": true', '"isError": false'),
        ("-32602|-32002", "-32603"),
        ("created_at|etag", "renamed"),
        (r"n-4f0(?=\\?\", \\?\"title)|(?<=Deleted note )n-4f0", "n-1"),
        (r" at 2027[\w:.+-]+", "."),
        ("image/png", "image/gif"),
    ]
    for name, (recorded, fresh) in SESSIONS.items():
        if name.startswith("in_") and not name.endswith(("code", "text")):
            continue
        for index, one in enumerate(fresh):
            for number, change in enumerate(changes):
                other = changed(one, *change)
                if other:
                    add_suite(
                        tmp_path, f"{name}_{index}_{number}", recorded, [*fresh[:index], other, *fresh[index + 1 :]]
                    )
    _, tests = run_all(tmp_path)
    assert len(tests) > 40
    assert [name for name, test in tests.items() if not test.failed] == []


def test_it_reads_as_a_person_would_write_it():
    note = {"id": "n-17", "title": "Buy milk", "stars": 1}
    calls = [
        call("create_note", {"title": "Buy milk", "tags": ["home"]}, "Created note n-17"),
        call("get_note", {"id": "n-17"}, data(note)),
        call("get_note", {"id": "n-99"}, refusal("No note n-99")),
    ]
    assert rows_from(calls).splitlines()[2:] == [
        "    # Step 1 may change data",
        '    Call Tool    create_note    title=Buy milk    tags=["home"]',
        r"    ${note_id}=    Get Result Match    Created note ([\\w-]+)",
        "    Get Result Text    ==    Created note ${note_id}",
        "",
        "    # Step 2 may change data",
        "    Call Tool    get_note    id=${note_id}",
        "    Get Result Value    $.id    ==    ${note_id}",
        "    Get Result Value    $.title    ==    Buy milk",
        "    Get Result Value    $.stars    ==    ${1}",
        "",
        "    # Step 3 may change data",
        "    Call Tool And Expect Error    No note n-99    get_note    id=n-99",
    ]


@pytest.mark.parametrize(
    "calls",
    [
        [call("create", {"id": "n-17"}, data({"id": "n-17"})), call("get", {"id": "n-17"}, "ok")],
        [call("create_note", {"id": 7}, "Created note 7"), call("get_note", {"id": 7}, "ok")],
        [call("create", {"title": "a-1"}, data({"slug": "a-1"})), call("get", {"slug": "a-1"}, "ok")],
        [
            call("create_note", {}, data({"id": 1})),
            call("list_notes", {"limit": 1, "note_count": 1, "q": "1 egg"}, "ok"),
        ],
        [call("count_notes", {}, data({"count": 1})), call("get_note", {"id": 1}, "ok")],
        [call("search", {}, "Found 1 note"), call("get_note", {"id": 1}, "ok")],
        [call("add", {"a": 2, "b": 3}, "5"), call("add", {"a": 5, "b": 1}, "6")],
        [call("get", {}, data({"state": "open"})), call("set", {"state": "open"}, "ok")],
    ],
)
def test_what_the_user_typed_or_what_is_equal_by_chance_is_no_id(calls):
    assert "}=" not in rows_from(calls)


@pytest.mark.parametrize("ids", [(1, 2), ("main", "next")], ids=["number", "word"])
def test_a_value_that_may_equal_an_id_by_chance_is_never_sent_as_another(ids, tmp_path):
    typed, other = ids
    pairs = [
        ("add_comment", "close"),
        ("add_comment", "close_issue"),
        ("add_issue_comment", "close_issue"),
        ("add_comment_to_issue", "close_issue"),
        ("hub_add_comment", "hub_close_issue"),
        ("add_comment", "close_issue_with_comment"),
    ]
    for number, (making, closing) in enumerate(pairs):
        recorded, moved = (
            [call(making, {}, data({"id": id})), call(closing, {"id": id}, f"Closed {id}")] for id in (typed, other)
        )
        add_suite(tmp_path, f"same_{number}", recorded, recorded)
        add_suite(tmp_path, f"moved_{number}", recorded, moved)
    _, tests = run_all(tmp_path)
    assert [name for name, test in tests.items() if test.passed] == [f"same_{n}" for n in range(len(pairs))]
    assert all(test.passed or test.message.startswith("Did this step mean") for test in tests.values())
    assert_passes_robocop(tmp_path)


def test_an_id_in_the_first_column_of_a_table_is_found():
    table = "| ID | Title |\n|---|---|\n| 7 | milk |"
    assert "id=${note_id}" in rows_from([call("list_notes", {}, table), call("get_note", {"id": 7}, "ok")])


def test_of_two_equal_ids_the_one_of_the_named_kind_is_used():
    made = [call(tool, {}, data({"id": 1})) for tool in ("create_issue", "add_issue_comment")]
    rows = rows_from([*made, call("get_issue_status", {"id": 1}, "open")])
    assert "get_issue_status    id=${issue_id}" in rows
    assert "Should Be Equal" not in rows


def test_what_only_resembles_a_time_or_an_id_is_a_constant(tmp_path):
    changes = [
        *((name, 3, 4) for name in ("created", "updated", "modified", "total_tokens", "today", "duration")),
        ("total_tokens", 15000, 15001),
        ("updated", "3 rows", "4 rows"),
        ("size", 1750000000, 1750000001),
        ("size", "1750000000", "1750000001"),
        ("amount", 1234567890.25, 1234567890.5),
        ("note", "It has 1750000000 bytes", "It has 1750000001 bytes"),
        ("note", "Total: 250000000", "Total: 250000001"),
        ("model", "gpt-4o-mini", "gpt-4o-nano"),
        ("model_id", "claude-3-5-sonnet-20241022", "claude-3-5-haiku-20241022"),
        ("note", "Written by gpt-4", "Written by gpt-5"),
        ("uuid", IDS["uuid"][0][0], "undefined"),
        ("sha", "a1" * 20, "a1" * 19),
    ]
    for number, (name, *values) in enumerate(changes):
        add_suite(tmp_path, f"{name}_{number}", *([call("report", {}, data({name: value}))] for value in values))
    _, tests = run_all(tmp_path)
    assert [name for name, test in tests.items() if "of tools/call 'report'" not in test.message] == []
    assert len(tests) == len(changes)


def test_a_comment_says_what_is_checked_only_by_its_shape():
    rows = rows_from([call("report", {}, data({"created": 1772359200, "updated": 3}))])
    exact, by_shape = rows.split("only by its shape")
    assert ("$.updated" in exact, "$.created" in by_shape) == (True, True)


def test_a_choice_of_the_schema_is_no_id():
    calls = [call("get", {}, data({"state": "in-progress"})), call("set", {"state": "in-progress"}, "ok")]
    assert "}=" not in rows_from(calls, contract_of(calls, {"set": {"state": {"enum": ["in-progress"]}}}))


def test_long_results_get_few_rows():
    rows = rows_from(long_results(False))
    assert len(rows.splitlines()) < 50
    assert len(rows) < 3500


def test_an_id_that_would_be_code_fails_where_it_is_taken(tmp_path):
    def session(id):
        return [call("create_note", {}, data({"id": id})), call("tag", {"ids": [id]}, "ok")]

    add_suite(tmp_path, "hostile", session("n-1"), session('n-1", "n-2'))
    _, tests = run_all(tmp_path)
    assert "$.id of tools/call 'create_note'" in tests["hostile"].message


@pytest.mark.slow
def test_the_work_grows_linearly():
    def work_for(count):
        calls = [one for number in range(count) for one in in_fields(2 * number, 2 * number + 1, *TIMES[0])]
        contract = contract_of(calls)
        events = iter(range(sys.maxsize))
        sys.setprofile(lambda *_: next(events))
        try:
            rows_from(calls, contract)
        finally:
            sys.setprofile(None)
        return next(events)

    assert work_for(100) < 11 * work_for(10)
