import json

import pytest
from assertions.verdicts import answer, as_text, limit

from RobotMCPLibrary.assertions.results import Source, value_at
from RobotMCPLibrary.client.results import PromptResult, ResourceResult, Result
from RobotMCPLibrary.errors import Failure, UsageError


def twice(data):
    return answer(json.dumps(data), structuredContent=data)


def prompt(data):
    return PromptResult({"messages": [{"role": "user", "content": {"type": "text", "text": json.dumps(data)}}]}, "it")


WAYS = [
    (twice, "$.id", None),
    (as_text, "$.id", None),
    (as_text, "$..id", None),
    (lambda row: Result({"tools": [row]}, "the list"), '$.tools[?@.name == "a"].id', None),
    (lambda row: answer('{"first": 1}', json.dumps(row)), "$[-1].id", None),
    (lambda row: answer(json.dumps(row), "{}", structuredContent={"result": [row, {}]}), "$.result[*].id", None),
    (lambda row: answer(json.dumps(row), "{}", structuredContent={"result": [row, {}]}), "$[0].id", Source.text),
    (lambda row: answer(json.dumps(row), structuredContent={"result": json.dumps(row)}), "$.id", Source.text),
    (lambda row: answer(json.dumps(row), structuredContent=row | {"more": 1}), "$.id", None),
    (lambda row: answer("Found:", json.dumps(row)), "$.id", Source.text),
    (lambda row: ResourceResult({"contents": [{"uri": "a:b", "text": json.dumps(row)}]}, "the read"), "$.id", None),
    (prompt, "$.id", Source.text),
]


@pytest.mark.parametrize(("send", "path", "source"), WAYS)
def test_a_path_ignores_the_value_that_get_result_value_finds(snapshots, send, path, source):
    first = send({"id": 7777, "name": "a"})
    assert value_at(first, path, None, limit(), source) in (7777, [7777])
    snapshots.write(first, path)
    assert "7777" not in snapshots.text
    assert snapshots.failure(send({"id": 8.5, "name": "a"}), path) is None
    for row in {"id": "8"}, {"id": True}, {"id": None}, {}, {"id": 8, "cost": 1}:
        assert snapshots.differences(send(row | {"name": "a"}), path)


@pytest.mark.parametrize(
    "send",
    [
        *(send for send, _, _ in WAYS),
        lambda row: answer("Done", _meta=row),
        lambda row: answer("Done", f"Took {row['id']} ms"),
        lambda row: twice({"a b": json.dumps(row)}),
        lambda row: answer({"type": "resource", "resource": {"uri": "a:b", "text": json.dumps(row)}}),
    ],
)
def test_the_paths_in_a_failure_can_be_ignored_without_writing_again(snapshots, send):
    snapshots.write(send({"id": 1, "name": "a"}))
    changed = send({"id": 2, "name": "a"})
    paths = [line.split(": ")[0] for line in snapshots.differences(changed)]
    assert snapshots.failure(changed, *paths) is None


def test_a_row_that_loses_an_ignored_field_fails(snapshots):
    snapshots.write(twice({"rows": [{"at": 1, "n": 1}, {"at": 1, "n": 2}]}), "$.rows[*].at")
    changed = twice({"rows": [{"at": 1, "n": 1}, {"n": 2}]})
    assert snapshots.differences(changed, "$.rows[*].at") == ["$.rows[1].at: expected any number, but it is missing"]


def test_the_blocks_beside_an_ignored_one_are_compared(snapshots):
    snapshots.write(answer("[1]", "a"), "result:$.content[0]")
    differences = snapshots.differences(answer("[2]", "b"), "result:$.content[0]")
    assert differences == ["result:$.content[1].text: expected 'a', got 'b'"]


def test_the_file_alone_ignores_nothing(snapshots):
    result = twice({"id": 1, "name": "a"})
    snapshots.write(result, "$.id")
    assert snapshots.differences(result)[0].startswith("$.id: was ignored when the file was written")


def test_two_copies_may_not_differ_in_an_ignored_place(snapshots):
    snapshots.write(twice({"id": "a", "n": 1}), "$.id")
    assert snapshots.failure(answer('{"id": "leak", "n": 1}', structuredContent={"id": "b", "n": 1}), "$.id")


@pytest.mark.parametrize("path", ["$.di", "$.rows[*].id", "$..at", "$.content", "result:$.id"])
def test_a_path_that_matches_nothing_fails_and_writes_nothing(snapshots, path):
    result = twice({"id": 1, "rows": []})
    with pytest.raises(Failure, match="matches nothing"):
        snapshots.write(result, path)
    assert not snapshots.path.exists()
    snapshots.write(result)
    assert snapshots.failure(result, path).startswith(f"ignore={path} matches nothing")


@pytest.mark.parametrize(
    ("result", "paths"),
    [
        *((twice({"a": 1, "b": [2]}), [path]) for path in ["$", "$.*", "$..*", "result:$", "result:$.*"]),
        (twice({"a": 1, "b": [2]}), ["$.a", "$.b"]),
        (twice({"a": 1}), ["result:$.structuredContent"]),
        (as_text({"a": 1}), ["$"]),
        (answer("{}", "[]"), ["$"]),
        (answer('{"a": 1}', '{"a": 1}'), ["$[*]"]),
        (answer("a", structuredContent={"result": "a"}), ["$.result"]),
        (answer("a", isError=True), ["result:$.content[0].text"]),
    ],
)
def test_ignoring_everything_is_refused(snapshots, result, paths):
    with pytest.raises(UsageError, match="leaves no value to compare"):
        snapshots.write(result, *paths)


def test_a_result_may_have_only_fields_that_are_ignored_by_name(snapshots):
    snapshots.write(twice({"id": 1}), "$.id")
    assert snapshots.failure(twice({"id": 2}), "$.id") is None
    assert snapshots.differences(twice({"id": 2, "cost": 1}), "$.id") == ["$.cost: is new, got 1"]


@pytest.mark.parametrize("result", [answer("words"), twice({"a": 1})])
def test_a_broken_path_is_refused(snapshots, result):
    assert "is not a valid JSONPath" in snapshots.failure(result, "$.a[")
