import base64
import json

import pytest
from assertions.verdicts import answer, as_text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.assertions.matching import equal
from RobotMCPLibrary.assertions.snapshots import alignment
from RobotMCPLibrary.client.results import PromptResult, ResourceResult, RpcErrorResult, SummaryResult
from RobotMCPLibrary.errors import UsageError

MARKS = ["$json", "$$json", "$text", "$ignored", "$copyOf", "$binary", "$ref", "a", "b"]
TEXTS = st.sampled_from(["1", "true", "string", "a\nb", "a\r\nb", "a. " * 60, "x" * 250, "\ud83d", "\u200b", "[a"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.sampled_from([0, 1, 1.0, 1.5, 2**63, 2**63 + 1]) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(MARKS), inner, max_size=2),
    max_leaves=5,
)


def twice(data):
    return answer(json.dumps(data), structuredContent=data)


def block_for_each(rows):
    return answer(*map(json.dumps, rows), structuredContent={"result": rows})


def image(payload):
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(payload).decode()}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(VALUES, VALUES, st.sampled_from([twice, as_text, lambda data: answer(structuredContent=data)]))
def test_a_result_matches_exactly_if_its_json_is_equal_and_a_failure_says_where(snapshots, one, other, send):
    snapshots.write(send({"value": one}))
    assert snapshots.failure(send({"value": one})) is None
    assert (snapshots.failure(send({"value": other})) is None) == equal(one, other)
    if not equal(one, other):
        assert snapshots.differences(send({"value": other}))


@pytest.mark.parametrize("send", [twice, as_text])
def test_only_a_number_equals_a_number(snapshots, send):
    snapshots.write(send({"n": 1}))
    assert snapshots.failure(send({"n": 1.0})) is None
    assert snapshots.differences(send({"n": "1"})) == ["$.n: expected 1, got '1'"]
    assert snapshots.differences(send({"n": True})) == ["$.n: expected 1, got true"]
    assert snapshots.differences(send({"m": None})) == ["$.n: expected 1, but it is missing", "$.m: is new, got null"]


@pytest.mark.parametrize(
    ("changed", "path"),
    [
        (answer("a", isError=True), "result:$.isError"),
        (answer("a", "b"), "result:$.content[1]"),
        (answer("a", _meta={"trace": 1}), "result:$._meta"),
        (answer("a", nextCursor="2"), "result:$.nextCursor"),
        (answer("a", structuredContent={}), "$"),
        (answer({"type": "text", "text": "a", "annotations": {}}), "result:$.content[0].annotations"),
        (answer("a "), "result:$.content[0].text"),
    ],
)
def test_every_part_counts_but_what_the_revision_adds(snapshots, changed, path):
    snapshots.write(answer("a"))
    added = {"resultType": "complete", "ttlMs": 0, "_meta": {"io.modelcontextprotocol/serverInfo": {}}}
    assert snapshots.failure(answer("a", isError=False, **added)) is None
    assert [line.split(": ")[0] for line in snapshots.differences(changed)] == [path]


def test_json_in_text_is_json_at_any_depth(snapshots):
    snapshots.write(answer('{"b": "[1, 2]", "a": "é"}'))
    assert snapshots.stored["content"][0]["text"] == {"$json": {"a": "é", "b": {"$json": [1, 2]}}}
    assert snapshots.failure(answer(' {\n"a":"\\u00e9","b":"[1,2]"}\n')) is None
    assert snapshots.differences(as_text({"a": "é", "b": [1, 2]})) == ["$.b: expected the JSON text [1, 2], got [1, 2]"]
    assert snapshots.differences(as_text({"a": "é", "b": "[1, 3]"})) == [
        "result:$.content[0].text.b[1]: expected 2, got 3"
    ]


@pytest.mark.parametrize("text", ['{"a": "leak", "a": 1}', '{"a": NaN}', "[" * 5000 + "]" * 5000])
def test_text_that_json_would_not_keep_stays_text(snapshots, text):
    snapshots.write(answer(text))
    assert snapshots.failure(answer(text)) is None
    assert snapshots.failure(as_text({"a": 1}))


def test_the_deepest_result_is_stored_and_explained(snapshots):
    def deep(text):
        return twice({"a": json.loads("[" * 196 + json.dumps(text) + "]" * 196)})

    snapshots.write(deep("a\nb"))
    assert snapshots.failure(deep("a\nb")) is None
    assert "expected 'b', got 'c'" in snapshots.failure(deep("a\nc"))


@pytest.mark.parametrize(
    "send",
    [
        twice,
        lambda data: block_for_each([data, {"b": 2}]),
        lambda data: answer(json.dumps([data]), structuredContent={"result": [data]}),
        lambda data: answer(json.dumps(data), structuredContent={"result": json.dumps(data)}),
    ],
)
def test_what_is_sent_twice_is_stored_once_and_must_stay_the_same(snapshots, send):
    snapshots.write(send({"name": "teapot"}))
    assert snapshots.text.count("teapot") == 1
    assert len(snapshots.differences(send({"name": "mug"}))) == 1
    leaking = send({"name": "teapot"})
    leaking.raw["content"] = send({"name": "teapot", "cost": 9}).raw["content"]
    heading, detail = snapshots.differences(leaking)
    assert heading.endswith("no longer says the same as the structured content")
    assert detail.endswith(".cost: is new, got 9")


def test_a_text_that_only_resembles_the_structured_content_is_no_copy(snapshots):
    snapshots.write(answer("1", structuredContent={"result": 1}))
    assert snapshots.failure(answer("1.0", structuredContent={"result": 1})) is None
    for text in "true", '"1"', "01", "2":
        assert snapshots.failure(answer(text, structuredContent={"result": 1}))


@pytest.mark.parametrize(
    "send",
    [
        lambda block: answer(block),
        lambda block: answer({"type": "resource", "resource": {"uri": "a:b", "blob": block["data"]}}),
        lambda block: ResourceResult({"contents": [{"uri": "a:b", "blob": block["data"]}]}, "the read"),
        lambda block: PromptResult({"messages": [{"role": "user", "content": block}]}, "the prompt"),
    ],
)
def test_binary_content_is_compared_by_its_digest(snapshots, send):
    snapshots.write(send(image(b"a" * 10_000)))
    assert len(snapshots.text) < 500
    assert snapshots.failure(send(image(b"a" * 10_000))) is None
    (difference,) = snapshots.differences(send(image(b"a" * 9_999 + b"b")))
    assert difference.count("10000 bytes, sha256 ") == 2


def test_an_error_has_a_snapshot_and_a_summary_has_none(snapshots):
    snapshots.write(RpcErrorResult({"code": -1, "message": "No"}, "the call"))
    changed = RpcErrorResult({"code": -1, "message": "No", "data": "at x.py"}, "the call")
    assert snapshots.differences(changed) == ["$.data: is new, got 'at x.py'"]
    with pytest.raises(UsageError, match="aren't kept"):
        snapshots.write(SummaryResult({"errors": 0}, "the calls"))


@pytest.mark.parametrize("separator", ["\n", " "])
def test_an_edit_to_a_long_text_changes_one_line_of_the_file(snapshots, separator):
    sentences = [f"This is sentence {number}." for number in range(200)]
    snapshots.write(answer(separator.join(sentences)))
    before = snapshots.text.splitlines()
    sentences[99] = "This is a far longer sentence."
    (difference,) = snapshots.differences(answer(separator.join(sentences)))
    assert ("line 100, column 9" if separator == "\n" else "line 1, column 2078") in difference
    assert "a far longer" in difference
    assert len(difference) < 400
    snapshots.write(answer(separator.join(sentences)))
    assert len(set(snapshots.text.splitlines()) - set(before)) == 1
    assert max(map(len, before)) < 120


@pytest.mark.parametrize("send", [block_for_each, lambda rows: twice({"result": rows})])
@pytest.mark.parametrize("ignored_when_written", [[], ["$..at"]])
def test_a_row_that_comes_or_goes_is_one_difference(snapshots, send, ignored_when_written):
    snapshots.write(send([{"id": number, "at": 1} for number in range(500)]), *ignored_when_written)
    rows = [{"id": number, "at": 2} for number in [-1, *range(300), *range(301, 500)]]
    rows[100]["more"] = True
    paths = [line.split(": ")[0] for line in snapshots.differences(send(rows), "$..at")]
    assert paths == ["$.result[0]", "$.result[100].more", "$.result[300]"]


def test_the_list_of_differences_is_bounded(snapshots):
    snapshots.write(twice({"rows": list(range(1000))}))
    differences = snapshots.differences(twice({"rows": list(range(1000, 2000))}))
    assert (len(differences), differences[-1]) == (21, "and more")


@given(st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)))
def test_each_item_is_paired_once_and_in_order(old, new):
    pairs = list(alignment.pairs(old, new))
    assert [index for index, _ in pairs if index is not None] == list(range(len(old)))
    assert [index for _, index in pairs if index is not None] == list(range(len(new)))
