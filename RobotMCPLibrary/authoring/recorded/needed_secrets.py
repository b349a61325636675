"""Gives each masked argument a variable, which the user fills from the environment."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...masking.secrets import MASK
from ...servers.recordings.entries import Recorded
from ...values.json_values import canonical
from .pieces import Leaf, Masked, Piece, fields_of
from .places import LONGEST_WORD, words_in

_ACCOUNTS = ("user", "username", "user_name", "userName", "login", "email", "account")


class Needed(NamedTuple):
    variable: str
    what: str
    step: int

    @property
    def meaning(self) -> str:
        return f"{self.what} that step {self.step} sends"

    @property
    def row(self) -> list[str]:
        """The cells that read it from the environment."""
        return ["VAR", f"${{{self.variable}: Secret}}=", f"%{{{self.in_environment}}}"]

    @property
    def in_environment(self) -> str:
        return self.variable.upper()


class NeededSecrets:
    """Arguments of one name share a variable, unless the session shows that they may have differed.

    It does if they are for another account, if only one was refused, or if the same call got another answer.
    """

    def __init__(self, unique_name: Callable[[str], str]) -> None:
        self._unique_name = unique_name
        self._needed: dict[tuple[object, ...], Needed] = {}
        # For each place, this has the variant that each call sent, by the answer that it got.
        self._variants: dict[tuple[object, ...], dict[object, int]] = {}
        self._latest_variant: dict[tuple[object, ...], int] = {}

    def __iter__(self) -> Iterator[Needed]:
        return iter(self._needed.values())

    def put_into(self, sent: Any, step: int, call: Recorded, *, succeeded: bool) -> None:
        """Replaces each mask in marked arguments."""
        earlier: dict[tuple[object, ...], int] = {}
        for leaf, name, account in _masked_leaves(sent, "value", ""):
            pieces: list[Piece] = []
            for piece in leaf.pieces:
                first, *others = piece.split(MASK) if isinstance(piece, str) else [piece]
                pieces.append(first)
                for text in others:
                    place = (name, leaf.recorded, account, succeeded)
                    earlier[place] = earlier.get(place, 0) + 1
                    key = (*place, earlier[place])
                    pieces += [self._variable((*key, self._variant(key, call, step)), name, leaf, step), text]
            leaf.pieces = pieces

    def _variant(self, key: tuple[object, ...], call: Recorded, step: int) -> int:
        """A call that is new is taken to send the secret that was sent last, as after a login that worked."""
        by_answer = self._variants.setdefault((*key, call.method, canonical(call.params)), {})
        unseen = step if by_answer else self._latest_variant.get(key, step)
        self._latest_variant[key] = by_answer.setdefault(canonical([call.result, call.error]), unseen)
        return self._latest_variant[key]

    def _variable(self, key: tuple[object, ...], name: str, leaf: Leaf, step: int) -> Masked:
        if key not in self._needed:
            short = "_".join(word[:LONGEST_WORD] for word in words_in(name)[-2:]) or "value"
            what = f"the {short}" if leaf.recorded == MASK else f"the masked part of the {short}"
            self._needed[key] = Needed(self._unique_name(f"secret_{short}"), what, step)
        return Masked(self._needed[key].variable)


def _masked_leaves(marked: Any, name: str, account: str) -> Iterator[tuple[Leaf, str, str]]:
    if isinstance(marked, list):
        for item in marked:
            yield from _masked_leaves(item, name, account)
    elif isinstance(marked, Leaf) and MASK in str(marked.recorded):
        yield marked, name, account
    fields = fields_of(marked)
    owners = [value.recorded for key, value in fields.items() if key.recorded in _ACCOUNTS and isinstance(value, Leaf)]
    for key, value in fields.items():
        yield from _masked_leaves(key, "key", account)
        yield from _masked_leaves(value, key.recorded, str(owners) if owners else account)
