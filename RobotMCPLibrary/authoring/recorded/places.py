"""Reads the names around a value, which tell whether it is an id, and of what."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from . import looks


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ID_WORDS = _set("id uid uuid guid slug handle cursor token sha hash etag")
# What these name is an id only if a later call uses it as one.
_LOOSE_ID_WORDS = _set("key number no ref reference code")
# What these name may be a name that people chose, such as that of a model.
_NAMING_ID_WORDS = _set("id slug handle")
# What these name is a time only if it looks like one, since `updated` may as well be a count.
_TIME_WORDS = _set(
    "at time timestamp ts date created updated modified accessed expire expiry exp iat mtime ctime atime now today "
    "since until start end seen"
)
_CHANGING_WORDS = _set("weekday elapsed took latency uptime ms milli pid nonce")
_PREPOSITIONS = _set("to on of for by with from in into")
# `get_order_status` takes the id of an order.
_ASPECTS = _set("status state detail info content done")
# No word of a language is longer, so a variable's name is cut only where it is none.
LONGEST_WORD = 20
_MAKING = _set("create add new insert make open start place post submit upload save register begin book")
_LISTING = _set("list search find")
_VERBS = _MAKING | _LISTING | _set("get read fetch show delete remove update edit set close cancel mark stop run")
_MADE = _set("created added inserted opened started placed posted submitted saved registered queued new")
_FILLERS = _set("result data item row value a an the with as is has of for by to and your next")
_ROLES = _set("parent child owner author assignee source target")


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """`noteIDs` gives `note` and `id`."""
    words = re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+", name[:200])
    return tuple(_singular(word.lower()) for word in words)


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    is_plural = word.endswith("s") and not word.endswith(("ss", "us", "is", "as")) and len(word) > 2
    return word[:-1] if is_plural else word


def nouns_in(name: str) -> frozenset[str]:
    words = frozenset(words_in(name)) - ID_WORDS - _LOOSE_ID_WORDS - _FILLERS - _MADE - {"deleted", "removed"}
    return words - _VERBS


def _kind_in(name: str) -> str:
    nouns = nouns_in(name) - _ASPECTS - _PREPOSITIONS
    kind = ""
    for word in words_in(name):
        if kind and word in _PREPOSITIONS:
            break
        kind = word if word in nouns else kind
    return kind


def kinds_of(tools: Iterable[str]) -> frozenset[str]:
    """Returns the kinds of things that these tools make or list."""
    return frozenset(noun for tool in tools if Place(tool).makes_or_lists for noun in nouns_in(tool))


class Place(NamedTuple):
    """`caller` is the tool, prompt or URI. `key` is the nearest name above a value, and `parent` the next."""

    caller: str
    key: str = ""
    parent: str = ""

    def below(self, key: str) -> "Place":
        return Place(self.caller, key, self.key)

    @property
    def _last_word(self) -> str:
        # `total_tokens` is a count.
        return "" if self.key.lower().endswith("tokens") else "".join(words_in(self.key)[-1:])

    @property
    def is_for_an_id(self) -> bool:
        return self._last_word in ID_WORDS

    @property
    def may_be_for_an_id(self) -> bool:
        return self.is_for_an_id or self._last_word in _LOOSE_ID_WORDS or self._last_word in _ROLES

    @property
    def is_nameless(self) -> bool:
        return self.key in ("", "result") and not self.parent

    @property
    def may_be_for_a_name(self) -> bool:
        return self._last_word in _NAMING_ID_WORDS and not self.makes

    def is_for_a_time(self, text: str) -> bool:
        """Whether this value here is a time, or a measure that differs in each run."""
        if self._last_word in _CHANGING_WORDS or words_in(self.key) == ("day", "of", "week"):
            return True
        is_measured = self._last_word in ("duration", "time") and re.fullmatch(r"\d+\.\d{3,}|\S+e-\d+", text)
        return bool(is_measured) or (self._last_word in _TIME_WORDS and looks.may_be_a_moment(text))

    @property
    def makes(self) -> bool:
        return not _MAKING.isdisjoint(words_in(self.caller))

    @property
    def makes_or_lists(self) -> bool:
        return self.makes or not _LISTING.isdisjoint(words_in(self.caller))

    @property
    def own_nouns(self) -> frozenset[str]:
        """`note_id` is the id of a note, while `parent_id` may be that of anything."""
        return nouns_in(self.key) - _ROLES

    @property
    def nouns(self) -> frozenset[str]:
        return nouns_in(self.key) or nouns_in(self.parent) or nouns_in(self.caller)

    @property
    def kind(self) -> str:
        """What an id here is the id of: `comment` for both `add_issue_comment` and `add_comment_to_issue`."""
        return _kind_in(self.key) or _kind_in(self.parent) or _kind_in(self.caller)

    @property
    def kind_taken(self) -> str:
        """The same for an argument. The `id` that `add_comment` takes is not a comment's."""
        return _kind_in(self.key) if self.makes_or_lists else self.kind

    @property
    def variable_name(self) -> str:
        """Returns a name for an id that is found here, such as `note_id`."""
        sources = [name for name in (self.key, self.parent, self.caller) if nouns_in(name)]
        nouns = [word for name in sources[:1] for word in words_in(name) if word in nouns_in(name)]
        ending = self._last_word if self._last_word in ID_WORDS | _LOOSE_ID_WORDS else "id"
        return "_".join([*(noun[:LONGEST_WORD] for noun in nouns[-2:]), ending])


class Surroundings(NamedTuple):
    """The text just before and after a word in a sentence or a URI."""

    before: str
    after: str

    @property
    def _words_before(self) -> tuple[str, ...]:
        return words_in(re.split(r"[\n.,;(]", self.before)[-1])[-3:]

    @property
    def is_labelled_as_id(self) -> bool:
        label = re.search(r"(\w+)[\"'*]*(?: is)?[:= ]+[\"'`*]*\Z", self.before)
        return self.before.endswith("#") or bool(label and Place("", label[1]).is_for_an_id)

    @property
    def follows_making(self) -> bool:
        """This holds for the 17 of `Created note 17`."""
        return not _MADE.isdisjoint(self._words_before[-2:]) and not self.is_counting

    @property
    def is_in_a_path(self) -> bool:
        return self.before.endswith("/") and not self.before[-2:-1].isdigit()

    @property
    def address(self) -> str:
        """What comes before it in a URI or a path, such as `notes://item/`."""
        return re.split(r"[\s\"'(<]", self.before)[-1] if self.is_in_a_path else ""

    @property
    def is_counting(self) -> bool:
        """This holds for the 1 of `Found 1 note`, but not for that of `Note 1 deleted`."""
        following = re.match(r" ([a-z]+)", self.after)
        if not following or self.is_labelled_as_id:
            return False
        return not following[1].endswith("ed") and following[1] not in _set(
            "for in to with at by from on of as and is was has not does successfully"
        )

    def place(self, around: Place) -> Place:
        """Returns a place that is named by the word before, as `note` in `note 17` and in `notes/17`."""
        words = [word for word in self._words_before if word not in ID_WORDS | _LOOSE_ID_WORDS]
        key = "".join(words[-1:]) if nouns_in("".join(words[-1:])) else ""
        return Place(around.caller, key)
