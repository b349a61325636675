"""A recorded value, taken apart into what will be the same in the next run and what won't."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(eq=False)
class Id:
    """A value that a result gave. It becomes a variable if a later call uses it."""

    text: str
    # This regular expression also fits the id that another run gets.
    shape: str
    # These say what it is the id of, such as `note`.
    nouns: frozenset[str]
    # This is the one of them that tells it from other things.
    kind: str
    wanted_name: str
    # The variable holds a number, and not its text.
    is_number: bool
    # Even if no call uses it, it is no constant.
    varies: bool
    # These earlier ids, of other things, have the same text.
    twins: tuple["Id", ...] = ()
    is_used: bool = False
    variable: str = ""


class Origin(NamedTuple):
    """The place from which an id is taken."""

    id: Id


class Gap(NamedTuple):
    """Text that will differ, such as a time. `shape` is a regular expression for it."""

    text: str
    shape: str
    # If there are any, it is one of these ids, or stays as it was recorded.
    may_be: tuple[Id, ...] = ()


class Lookalike(NamedTuple):
    """A number that may be one of these ids, or may equal them by chance."""

    ids: tuple[Id, ...]


class Masked(NamedTuple):
    """A secret in an argument, which the user gives."""

    variable: str


Piece = str | Id | Origin | Gap | Lookalike | Masked


@dataclass(eq=False)
class Leaf:
    """A key, or a value that is neither an object nor a list. A marked value is JSON with a Leaf for each of these."""

    recorded: Any
    pieces: list[Piece]

    @property
    def is_constant(self) -> bool:
        return all(isinstance(piece, str) for piece in self.pieces)

    @property
    def is_known(self) -> bool:
        """Whether the test will know all of it once it has taken the ids."""
        return not any(isinstance(piece, Gap) for piece in self.pieces)

    def settle(self) -> None:
        """Call this once it is clear which ids are used. It leaves no Lookalike, and no two texts in a row."""
        settled: list[Piece] = []
        texts: list[str] = []
        for piece in map(_settled, self.pieces):
            if isinstance(piece, str):
                texts.append(piece)
            else:
                settled += ["".join(texts), piece]
                texts = []
        settled.append("".join(texts))
        self.pieces = [piece for piece in settled if piece != ""]


def _settled(piece: Piece) -> Piece:
    if isinstance(piece, str | Gap | Masked):
        return piece
    if isinstance(piece, Lookalike):
        return _one_of(piece.ids)
    id = piece if isinstance(piece, Id) else piece.id
    if id.is_used:
        return piece
    return Gap(id.text, id.shape) if id.varies else _one_of((*id.twins, id))


def _one_of(equals: tuple[Id, ...]) -> Piece:
    used = tuple(id for id in equals if id.is_used)
    return Gap(used[0].text, used[0].shape, used) if used else equals[0].text


def taken(piece: Piece) -> Piece:
    """A step takes its ids before it asserts, so by then each is a variable in its origin too."""
    return piece.id if isinstance(piece, Origin) else piece


def recorded_text(piece: Piece) -> str:
    if isinstance(piece, str):
        return piece
    if isinstance(piece, Masked):
        return "secret"
    if isinstance(piece, Lookalike):
        return piece.ids[0].text
    return piece.text if isinstance(piece, Id | Gap) else piece.id.text


def leaves_in(marked: Any) -> Iterator[Leaf]:
    if isinstance(marked, Leaf):
        yield marked
    elif isinstance(marked, dict):
        for key, value in marked.items():
            yield key
            yield from leaves_in(value)
    else:
        for item in marked:
            yield from leaves_in(item)


def fields_of(marked: Any) -> dict[Leaf, Any]:
    return marked if isinstance(marked, dict) else {}


def recorded_value(marked: Any) -> Any:
    if isinstance(marked, Leaf):
        return marked.recorded
    if isinstance(marked, dict):
        return {key.recorded: recorded_value(value) for key, value in marked.items()}
    return [recorded_value(item) for item in marked]
