"""Robot's own parser is the reference."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robot.utils import timestr_to_secs

from RobotMCPLibrary.values import durations

NUMBERS = st.sampled_from(["0", "1", "07", "90", "1.5", ".25", "2.", "1e3", "+4"])
UNITS = st.sampled_from([*durations._SECONDS_IN_UNIT, "MIN", "Seconds", "x", "hr", ""])
AMOUNTS = st.lists(st.tuples(NUMBERS, st.sampled_from(["", " "]), UNITS).map("".join), max_size=3).map(" ".join)
CLOCKS = st.lists(st.sampled_from(["0", "01", "75", "2.5", ""]), min_size=2, max_size=4).map(":".join)


@settings(max_examples=10 * settings().max_examples)
@given(AMOUNTS | CLOCKS | st.integers(0, 10**6) | st.floats(0, 10**6) | st.timedeltas(timedelta(0)))
def test_a_time_means_what_it_means_to_robot(value):
    try:
        expected = pytest.approx(timestr_to_secs(value), abs=0.0011)
    except ValueError:
        expected = None
    assert durations.seconds_in(value) == expected


@pytest.mark.parametrize("value", [None, [], "", "soon", "1s 2s", "-1s", 10**400])
def test_what_is_no_length_of_time(value):
    assert durations.seconds_in(value) is None
