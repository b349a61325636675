import json

from hypothesis import given
from hypothesis import strategies as st
from mcp.client.stdio import get_default_environment
from mcp_types import version

from RobotMCPLibrary.protocol import revisions
from RobotMCPLibrary.runtime.programs import default_environment
from RobotMCPLibrary.transports.stdio import LineReader

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
KEYS = st.sampled_from(["type", "$ref", "anyOf", "allOf", "enum", "items", "properties", "a", "const"])
WORDS = st.sampled_from(["string", "integer", "null", "array", "#", "#/properties/a", "1", "[1]"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | NUMBERS | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


class Lines:
    max_bytes = 2**20

    def __init__(self):
        self.messages = []

    def receive(self, data, on_stdout):
        self.messages.append(json.loads(data))


@given(st.lists(JSON), st.sampled_from(["\n", "\r\n", "\n\n"]), st.integers(1, 40))
def test_messages_survive_any_cutting_of_the_stream(messages, ending, size):
    stream = "".join(json.dumps(message, ensure_ascii=False) + ending for message in messages).encode()
    reader = LineReader(lines := Lines())
    for start in range(0, len(stream), size):
        reader.feed(stream[start : start + size])
    assert lines.messages == messages


def test_our_copies_of_the_sdks_facts_are_true(monkeypatch):
    monkeypatch.setenv("TERM", "() { :; }")
    assert default_environment() == get_default_environment()
    assert revisions.HANDSHAKE_REVISIONS == version.HANDSHAKE_PROTOCOL_VERSIONS
    assert revisions.STATELESS_REVISIONS == version.MODERN_PROTOCOL_VERSIONS
