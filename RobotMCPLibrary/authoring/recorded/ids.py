"""Follows values through a session: which ones the user typed, and which a result gave for a later call to use."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from ...masking.secrets import MASK
from ...servers.recordings import blobs
from . import looks, places
from .pieces import Gap, Id, Leaf, Lookalike, Origin, Piece, leaves_in, taken
from .places import Place, Surroundings
from .scanning import all_words, has_changes, mark, scan, text_of

_WORD_AND_NUMBER = re.compile(r"(?<!\S)(\S+ )?\d+")


class Ids:
    """Give it the arguments and then the result of each call, in the order of the session."""

    def __init__(self, all_arguments: Iterable[Any], tools: Iterable[str], choices: Collection[str]) -> None:
        """`choices` holds the values that the tools' schemas offer."""
        self._sent = {word for arguments in all_arguments for word in all_words(arguments)}
        self._kinds = places.kinds_of(tools)
        self._all: list[Id] = []
        self._numbers_in_prose: list[Id] = []
        # A number that several kinds of things have for an id is kept once for each kind, the latest last.
        self._given: defaultdict[str, dict[frozenset[str], Id]] = defaultdict(dict)
        self._by_address: dict[tuple[str, str], Id] = {}
        self._typed = set(choices)
        self._typed_ids: defaultdict[str, set[str]] = defaultdict(set)
        self._in_this_call: dict[str, Id | None] = {}
        self._in_this_result: set[Id] = set()
        # The latest call uses these, though no name says that it means them.
        self.doubts: list[Id] = []

    def arguments(self, caller: str, value: Any, *, succeeded: bool) -> Any:
        """Returns the value marked, with the ids that it uses."""
        self._in_this_call = {}
        self._in_this_result = set()
        self.doubts = []
        leaves: list[tuple[Leaf, Place]] = []
        marked = mark(value, Place(caller), leaves)
        for leaf, place in leaves:
            leaf.pieces = self._argument(leaf, place)
        for leaf, place in leaves:
            text = text_of(leaf)
            if leaf.is_constant and looks.is_small_number(text) and place.may_be_for_an_id:
                self._in_this_call.setdefault(text, None)
                # An id that was refused may yet be given to something.
                self._typed_ids[text] |= place.nouns if succeeded else set()
        for leaf in leaves_in(marked):
            typed = [piece for piece in leaf.pieces if isinstance(piece, str)]
            self._typed.update(word for word in all_words(typed) if not looks.is_small_number(word))
            self._typed.update(found[0] for text in typed for found in _WORD_AND_NUMBER.finditer(text) if found[1])
        return marked

    def results(self, caller: str, values: Iterable[Any]) -> list[Any]:
        """Returns the parts of one result marked. An id is taken from a field of its own, if it has one."""
        leaves: list[tuple[Leaf, Place]] = []
        marked = [mark(value, Place(caller), leaves) for value in values]
        rest = []
        for leaf, place in sorted(leaves, key=lambda pair: not pair[1].is_for_an_id):
            whole = self._whole_result(leaf, place)
            if whole is not None:
                leaf.pieces = [whole]
            elif isinstance(leaf.recorded, str):
                rest.append((leaf, place))
        for leaf, place in rest:
            leaf.pieces = list(scan(leaf.recorded, place, self._word_in_result, self._typed))
        return marked

    def finish(self) -> list[Id]:
        """Returns the ids that a later call used, in the order in which they were given."""
        used = [id for id in self._all if id.is_used]
        texts = {id.text for id in used}
        # `Note 2` may be the very thing that a later call took from `items/2`, which has no variable yet.
        for id in self._numbers_in_prose:
            has_variable = any(twin.is_used for twin in id.twins)
            id.varies = id.varies or (id.text in texts and not has_variable)
        return used

    def _argument(self, leaf: Leaf, place: Place) -> list[Piece]:
        text = text_of(leaf)
        if not looks.is_small_number(text):
            id = self._latest(text) if looks.is_code(text) or place.may_be_for_an_id or place.own_nouns else None
        elif place.may_be_for_an_id:
            id = self._meant_by(text, place)
        else:
            id = self._named(text, place.own_nouns, all_of_them=True)
        if id:
            return [self._use(id, place.kind_taken)]
        if not isinstance(leaf.recorded, str) or looks.is_small_number(text):
            return [text]
        return list(scan(text, place, self._word_in_argument, None))

    def _word_in_argument(self, word: str, around: Surroundings, place: Place) -> Piece | None:
        if word not in self._given:
            return None
        addressed = self._by_address.get((around.address, word))
        if addressed:
            return self._use(addressed, addressed.kind)
        if not looks.is_small_number(word):
            id = self._latest(word) if looks.is_code(word) or around.is_in_a_path else None
        elif around.is_in_a_path or around.is_labelled_as_id:
            id = self._meant_by(word, Place(place.caller, f"{around.place(place).key} id"))
        else:
            id = None if around.is_counting else self._named(word, around.place(place).own_nouns)
        if id is None and around.is_in_a_path:
            self._in_this_call.setdefault(word, None)
        return self._use(id, around.place(place).kind_taken) if id else None

    def _use(self, id: Id, kind: str) -> Id:
        if looks.may_coincide(id.text) and id.kind != kind:
            id = next((other for other in reversed(self._given[id.text].values()) if kind and other.kind == kind), id)
            if id.kind != kind and id not in self.doubts:
                self.doubts.append(id)
        id.is_used = True
        self._in_this_call[id.text] = id
        return id

    def _latest(self, text: str) -> Id | None:
        return next(reversed(self._given.get(text, {}).values()), None)

    def _named(self, text: str, nouns: frozenset[str], *, all_of_them: bool = False) -> Id | None:
        for id in reversed(self._given.get(text, {}).values()):
            if nouns & id.nouns and (nouns <= id.nouns or not all_of_them):
                return id
        return None

    def _meant_by(self, number: str, place: Place) -> Id | None:
        """Returns the id that a small number in the place of one stands for, unless it is that of another thing."""
        # The `id` that `add_comment` or `list_comments` takes is not a comment's.
        nouns = place.own_nouns if place.makes_or_lists else place.nouns
        id = self._named(number, nouns)
        if id or nouns & self._kinds or (place.own_nouns and len(number) == 1):
            return id
        latest = self._latest(number)
        return latest if latest and (latest.varies or place.is_for_an_id) else None

    def _whole_result(self, leaf: Leaf, place: Place) -> Piece | None:
        text = text_of(leaf)
        if leaf.recorded is None or isinstance(leaf.recorded, bool) or not text:
            return text
        if text == MASK:
            return Gap(text, looks.ANYTHING)
        if blobs.holds_a_mask(text):
            return Gap(text, looks.ANYTHING)
        if text in self._typed:
            return text if MASK not in text else None
        is_number = not isinstance(leaf.recorded, str)
        if looks.is_small_number(text):
            return self._whole_number(text, place, is_number)
        known = self._latest(text)
        if known:
            return known
        shape = looks.shape_of(text)
        is_address = "/" in text and not place.is_for_an_id
        is_figure = is_number or re.fullmatch(r"-?\d+(?:\.\d+)?", text) is not None
        is_time = place.is_for_a_time(text) or (place.is_nameless and looks.is_recent_epoch(text.partition(".")[0]))
        is_name = place.may_be_for_a_name and not is_figure and not has_changes(text)
        is_id = place.is_for_an_id and not is_name
        if shape and not is_address and not isinstance(leaf.recorded, float):
            varies = is_id or is_time or (not is_figure and has_changes(text))
            may_be_used = place.may_be_for_an_id or (looks.is_code(text) and not is_number) or place.is_nameless
            if place.is_for_an_id or (text in self._sent and (varies or may_be_used)):
                return self._new(text, shape, place, is_number=is_number, varies=varies)
        if is_id or is_time:
            is_one_time = [part for part in looks.split_at_changes(text) if part] == [Gap(text, looks.ISO_TIME)]
            return Gap(text, looks.ISO_TIME if is_one_time else looks.ANYTHING)
        return text if is_figure and not place.is_nameless else None

    def _whole_number(self, text: str, place: Place, is_number: bool) -> Piece:
        if place.is_for_a_time(text):
            return Gap(text, looks.NUMBER)
        if not place.may_be_for_an_id and not place.is_nameless:
            return self._named(text, place.own_nouns, all_of_them=True) or text
        if place.may_be_for_an_id:
            known = self._seen_before(text, place)
            if known:
                return known
        varies = place.is_for_an_id or (place.makes and place.is_nameless and bool(place.nouns))
        return self._new(text, looks.NUMBER, place, is_number=is_number, varies=varies)

    def _seen_before(self, number: str, place: Place) -> Piece | None:
        """Returns what a small number in the place of an id repeats, or None if it may be a new id."""
        known = self._named(number, place.nouns)
        if known in self._in_this_result:
            return known
        is_typed = bool(place.nouns & self._typed_ids.get(number, set()))
        if number in self._in_this_call:
            sent = self._in_this_call[number]
            is_own = place.makes and place.nouns == places.nouns_in(place.caller)
            if sent and (sent is known or not (is_own or known or place.nouns & self._kinds)):
                return sent
            if not sent and (is_typed or not is_own):
                return number
        # What has just been made may get the number of something that is gone.
        if place.makes:
            return None
        return known or (number if is_typed else None)

    def _word_in_result(self, word: str, around: Surroundings, place: Place) -> Piece | None:
        if word in self._typed:
            return word
        if looks.is_small_number(word):
            return self._number_in_result(word, around, place)
        known = self._latest(word)
        if known and (looks.is_code(word) or around.is_labelled_as_id or word in self._in_this_call):
            return known
        is_token = looks.TOKEN.fullmatch(word) is not None
        if word not in self._sent and not is_token:
            return None
        is_code = looks.is_code(word)
        is_announced = is_code and (around.is_labelled_as_id or around.follows_making)
        varies = is_announced or looks.is_generated(word) or (looks.is_recent_epoch(word) and not around.is_counting)
        is_address = "/" in word and not around.is_labelled_as_id
        may_be_used = word in self._sent and not is_address and (is_code or around.is_labelled_as_id)
        shape = looks.shape_of(word)
        if shape and may_be_used:
            return self._new(word, shape, around.place(place), is_number=False, varies=varies)
        return Gap(word, shape) if shape and varies and is_token else None

    def _number_in_result(self, number: str, around: Surroundings, place: Place) -> Piece | None:
        previous = "".join(around.before.split()[-1:]).lstrip("'\"(`")
        if f"{previous} {number}" in self._typed or around.is_counting:
            return None
        named = around.place(place)
        is_announced = around.is_labelled_as_id or around.follows_making
        if is_announced or around.is_in_a_path or named.own_nouns & (self._kinds | places.nouns_in(place.caller)):
            piece = self._seen_before(number, named)
            if not piece:
                twins = tuple(self._given.get(number, {}).values())
                piece = self._new(number, looks.NUMBER, named, is_number=False, varies=is_announced)
                piece.id.twins = twins
                self._numbers_in_prose.append(piece.id)
            id = taken(piece)
            if around.address and isinstance(id, Id):
                self._by_address[around.address, number] = id
            return piece
        known = tuple(self._given.get(number, {}).values())
        if known:
            return Lookalike(known)
        starts_a_row = re.search(r"(?:\A|\n)[-*|\[( ]*\Z", around.before) and around.after[:1] in (*":]|)", " ")
        if starts_a_row and number in self._sent:
            return self._new(number, looks.NUMBER, named, is_number=False, varies=False)
        return None

    def _new(self, text: str, shape: str, place: Place, *, is_number: bool, varies: bool) -> Origin:
        # Among ids that are text, one may happen to have only digits.
        if shape == looks.NUMBER and not is_number and not looks.is_small_number(text):
            shape = looks.WORD
        id = Id(text, shape, place.nouns, place.kind, place.variable_name, is_number, varies)
        self._given[text].pop(id.nouns, None)
        self._given[text][id.nouns] = id
        self._in_this_result.add(id)
        self._all.append(id)
        return Origin(id)
