from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.transports.event_stream import EventReader, Position

LINE = st.text(st.characters(exclude_characters="\r\n", codec="utf-8"), min_size=1, max_size=5)


def read(stream, size=1):
    position = Position()
    reader = EventReader(position)
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    return [event for chunk in chunks for event in reader.feed(chunk)], position


@given(
    st.lists(st.lists(LINE, min_size=1, max_size=3)),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
    st.integers(1, 20),
)
def test_events_survive_any_cutting_of_the_stream(events, ending, mark, size):
    text = "".join("".join(f"data: {line}{ending}: a comment{ending}" for line in lines) + ending for lines in events)
    found, _ = read((mark + text).encode(), size)
    assert found == [(b"message", "\n".join(lines).encode()) for lines in events]


def test_an_event_that_is_cut_short_moves_nothing_on():
    found, position = read(b"id: 1\nretry: 20\ndata:\n\nevent: a\ndata:b\n\nid: 2\nretry: soon\ndata: c\n")
    assert found == [(b"a", b"b")]
    assert position == Position(b"1", 0.02)
