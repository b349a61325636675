import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp_types import methods
from sample_messages import MEDIA, RESOURCE, TASK, TEXT, TOOL, mutations, samples, shape_flaws

from RobotMCPLibrary.protocol import envelope, shapes
from RobotMCPLibrary.protocol.revisions import REVISIONS

OLDEST, MARCH, JUNE, NOVEMBER, STATELESS = REVISIONS


def kinds(flaws):
    return sorted(flaw.kind for flaw in flaws)


def of_result(method, revision, **result):
    return kinds(shapes.result_flaws(method, revision, {"resultType": "complete", **result}))


def of_block(revision, block):
    return of_result("tools/call", revision, content=[block])


def of_request(revision, method, **params):
    return kinds(shapes.request_flaws(revision, {"method": method, "params": params}))


@pytest.mark.parametrize("revision", REVISIONS)
def test_sound_messages_have_no_flaw(revision):
    assert [flaw for method, message in samples(revision) for flaw in shape_flaws(revision, method, message)] == []


@pytest.mark.parametrize("revision", [NOVEMBER, STATELESS])
def test_we_accept_no_result_that_the_python_sdks_models_refuse(revision):
    compared = 0
    for method, message in samples(revision):
        if "result" in message and (method, revision) in methods.SERVER_RESULTS:
            for path, _, mutated in mutations(message):
                if revision == NOVEMBER and ".extensions" in path:
                    continue  # The SDK's model has this field a revision early.
                if "result" in mutated and not envelope.problem(mutated) and not shape_flaws(revision, method, mutated):
                    methods.validate_server_result(method, revision, mutated["result"])
                    compared += 1
    assert compared > 200


@pytest.mark.parametrize("revision", REVISIONS)
def test_we_know_the_methods_that_the_python_sdk_knows(revision):
    assert [
        name for name, its in methods.CLIENT_REQUESTS if its == revision and not shapes.exists(name, revision)
    ] == []
    assert shapes.exists("ping", revision) == (revision != STATELESS)


@pytest.mark.parametrize(
    ("field", "first"),
    [("description", OLDEST), ("annotations", MARCH), ("title", JUNE), ("outputSchema", JUNE), ("_meta", JUNE)],
)
@pytest.mark.parametrize("revision", REVISIONS)
def test_null_is_refused_once_the_revision_knows_the_field(revision, field, first):
    assert kinds(shapes.tool_flaws(revision, TOOL | {field: None})) == (["null-field"] if revision >= first else [])


@pytest.mark.parametrize("revision", REVISIONS)
def test_null_in_results(revision):
    listing = {"prompts": [], "ttlMs": 0, "cacheScope": "public"}
    assert of_result("prompts/list", revision, **listing, nextCursor=None) == ["null-field"]
    assert of_result("an/extension", revision, _meta=None) == ["null-field"]
    expected = ["null-field"] if revision in (JUNE, NOVEMBER) else []
    assert of_result("tools/call", revision, content=[], structuredContent=None) == expected


@pytest.mark.parametrize(
    ("block", "first"), [({"type": "audio", **MEDIA}, MARCH), ({"type": "resource_link", **RESOURCE}, JUNE)]
)
@pytest.mark.parametrize("revision", REVISIONS)
def test_content_is_not_sent_before_its_revision(revision, block, first):
    assert of_block(revision, block) == ([] if revision >= first else ["newer-content"])


def test_initialize_is_judged_by_the_revision_that_it_names():
    info = {"name": "a", "version": "1", "title": None}
    assert of_result("initialize", NOVEMBER, protocolVersion=MARCH, capabilities={}, serverInfo=info) == []
    assert of_result("initialize", OLDEST, protocolVersion=JUNE, capabilities={}, serverInfo=info) == ["null-field"]


@pytest.mark.parametrize("data", ["", "AA==", "AAA=", "AA", "AAAA\nAAAA\n", "+/+/"])
def test_base64_passes(data):
    assert of_block(JUNE, {"type": "image", **MEDIA, "data": data}) == []


@pytest.mark.parametrize("data", ["data:image/png;base64,AAAA", "A", "AA=", "A===", "AA==AA==", "-_-_", "éAAA"])
def test_what_is_not_base64_is_refused(data):
    assert of_block(JUNE, {"type": "image", **MEDIA, "data": data}) == ["base64"]
    assert of_result("resources/read", JUNE, contents=[{"uri": "a:b", "blob": data}]) == ["base64"]


@pytest.mark.parametrize(
    ("template", "expected"),
    [(sound, []) for sound in ("a://b", "a://{b}/{+c}{/d*}{?e,f.g:3,h_1}", "{%41}", "a://é b/{c}")]
    + [(broken, ["uri"]) for broken in ("a://{b", "a://b}", "a://{}", "a://{b-c}", "a://{b:path}", "a://{{b}}")],
)
def test_the_expressions_of_a_template_follow_rfc_6570(template, expected):
    templates = [{"name": "a", "uriTemplate": template}]
    assert of_result("resources/templates/list", JUNE, resourceTemplates=templates) == expected


@pytest.mark.parametrize(
    ("media_type", "expected"),
    [(sound, []) for sound in ("image/svg+xml", "audio/L16;rate=8000", "audio/webm; codecs=opus", "image/x-icon")]
    + [(broken, ["wrong-value"]) for broken in ("", "png", "image/", "image/png/a")],
)
def test_media_have_a_media_type(media_type, expected):
    assert of_block(JUNE, {"type": "image", **MEDIA, "mimeType": media_type}) == expected


def test_a_whole_number_may_have_a_point_but_a_boolean_is_none():
    assert of_result("resources/list", JUNE, resources=[RESOURCE | {"size": 12.0}]) == []
    assert of_result("resources/list", JUNE, resources=[RESOURCE | {"size": True}]) == ["wrong-type"]


@pytest.mark.parametrize("revision", REVISIONS)
def test_completions_are_at_most_a_hundred(revision):
    assert of_result("completion/complete", revision, completion={"values": ["a"] * 100}) == []
    assert of_result("completion/complete", revision, completion={"values": ["a"] * 101}) == ["too-many-completions"]


def test_a_task_has_its_times():
    timeless = {name: value for name, value in TASK.items() if name != "createdAt"}
    assert of_result("tools/call", NOVEMBER, task=TASK) == []
    assert of_result("tools/call", NOVEMBER, task=timeless) == ["missing-field"]
    assert of_result("tools/call", NOVEMBER, task=TASK | {"createdAt": "today"}) == ["wrong-value"]
    assert of_result("tools/call", STATELESS, resultType="task", ttlMs=None, **TASK) == []
    assert of_result("tools/call", STATELESS, resultType="task", ttlMs=None, **timeless) == ["missing-field"]
    assert of_result("tasks/get", STATELESS, ttlMs=1, **TASK | {"status": "completed"}) == ["missing-field"]


def test_input_required_asks_for_something_and_only_where_it_may():
    asking = {"resultType": "input_required"}
    assert of_result("tools/call", STATELESS, **asking) == ["empty-input-required"]
    assert of_result("tools/call", STATELESS, **asking, inputRequests={}) == ["empty-input-required"]
    assert of_result("tools/call", STATELESS, **asking, requestState="") == []
    assert of_result("tools/call", STATELESS, **asking, inputRequests={"a": {"method": "ping"}}) == ["wrong-value"]
    assert of_result("tools/list", STATELESS, **asking, requestState="s") == ["result-type"]
    assert kinds(shapes.result_flaws("tools/call", STATELESS, {"content": []})) == ["result-type"]


@pytest.mark.parametrize(
    ("revision", "field", "expected"),
    [
        (NOVEMBER, {"type": "object"}, ["nested-form"]),
        (NOVEMBER, {"$ref": "#/$defs/a"}, ["nested-form"]),
        (NOVEMBER, {"type": "array", "items": {"type": "object"}}, ["nested-form"]),
        (NOVEMBER, {"type": "array", "items": {"type": "string", "enum": ["a"]}}, []),
        (JUNE, {"type": "array", "items": {"type": "string", "enum": ["a"]}}, ["nested-form"]),
    ],
)
def test_a_form_is_flat(revision, field, expected):
    schema = {"type": "object", "properties": {"a": field}}
    assert of_request(revision, "elicitation/create", message="?", requestedSchema=schema) == expected


def test_each_tool_use_is_followed_by_its_result_alone():
    use = {"role": "assistant", "content": {"type": "tool_use", "id": "u", "name": "a", "input": {}}}
    outcome = {"type": "tool_result", "toolUseId": "u", "content": []}
    for following in ([], [{"role": "user", "content": TEXT}], [{"role": "user", "content": [outcome, TEXT]}]):
        found = of_request(NOVEMBER, "sampling/createMessage", maxTokens=1, messages=[use, *following])
        assert found == ["unpaired-tool-use"]


def test_one_kind_hides_no_other():
    blocks = [{"type": "text", "text": None}] * 1000 + [{"type": "audio", "data": "?"}, 5]
    expected = ["base64", "missing-field", "newer-content", "null-field", "wrong-type"]
    assert of_result("tools/call", OLDEST, content=blocks) == expected


def test_half_a_surrogate_pair_is_found_and_a_whole_one_is_not():
    for value, path in [({"a": ["\ud83d"]}, "$.a[0]"), ({"a": {"\udc00": 1}}, "$.a")]:
        (flaw,) = shapes.surrogate_flaws(value, json.dumps(value))
        assert flaw.text.startswith(f"{path} holds half")
    for value in ("\U0001f3b5", "\\ud83d"):
        assert shapes.surrogate_flaws(value, json.dumps(value)) == []


WORDS = st.sampled_from(["type", "content", "params", "messages", "text", "task", "status", "tools", "inputSchema"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(st.sampled_from(REVISIONS), st.dictionaries(WORDS, JSON))
def test_any_json_gets_a_verdict(revision, body):
    for method, message in samples(revision):
        spoilt = message | {"result" if "result" in message else "params": body}
        assert all(flaw.text.startswith("$") for flaw in shape_flaws(revision, method, spoilt))
