"""Keywords that call `keyword_calls.run_keyword`, as the library's own do."""

import time

from hypothesis import given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.lifetime.keyword_calls import run_keyword

ROBOT_AUTO_KEYWORDS = False
SYNTAX = [*"\\$@&%*{}[]= \n#nx0", "${", "${{6*7}}", "@{EMPTY}", "&{EMPTY}", "%{PATH}", "\\n", "\\x41", "é"]


def nest(name, /, *args, seconds: float = 30, then_wait: float = 0, **named):
    value = run_keyword(name, args, named, seconds)
    time.sleep(then_wait)
    return value


def echo(*args, **named):
    return args, named


def any_text_should_arrive_unchanged():
    text = st.lists(st.sampled_from(SYNTAX)).map("".join)

    @settings(derandomize=True, database=None, deadline=None, max_examples=150)
    @given(text, text)
    def check(key, value):
        expected = ((value,), {key: value})
        assert run_keyword("Echo", [value], {key: value}) == expected
        assert run_keyword("Run Keyword", ["Echo", value], {key: value}) == expected

    check()


for function in (nest, echo, any_text_should_arrive_unchanged):
    function.robot_name = None
