"""Finds the name that a tester most likely meant."""

import re
from collections.abc import Collection

# Among shorter names, one letter makes another word, as in `min` and `mix`.
_SHORTEST_WITH_TYPOS = 4


def meant(name: str, known: Collection[str], given: Collection[str], *, typos: bool = True) -> str | None:
    """Returns the one of `known` that `name` is another spelling of, or with `typos` one typo away from.

    A name that is `given` too is not what a typo was meant to be.
    """
    letters = _letters(name)
    candidates = {other: _letters(other) for other in sorted(known)}
    for other, other_letters in candidates.items():
        if letters and letters == other_letters:
            return other
    for other, other_letters in candidates.items():
        if typos and other not in given and _is_one_typo_apart(letters, other_letters):
            return other
    return None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _is_one_typo_apart(one: str, other: str) -> bool:
    """Whether a letter is added, dropped or changed, or two are swapped."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) > 1 and longer == shorter + "s":
        return True
    if len(longer) < _SHORTEST_WITH_TYPOS:
        return False
    same = 0
    while same < min(len(one), len(other)) and one[same] == other[same]:
        same += 1
    one, other = one[same:], other[same:]
    is_swapped = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] == other[1:] or one[1:] == other or one == other[1:]
