"""The valid arguments of one tool: its edges, and random ones."""

import itertools
import json
from collections.abc import Iterable, Iterator

from ...client.tools import nearest
from ...errors import Failure, UsageError
from ...masking.secrets import quote
from ...schema import conversion, parts, problems, validation
from ...schema.outline import Outline
from ...schema.parts import Schema
from ...values.json_values import Json, as_dict
from . import edges, random_values
from .addresses import Addresses
from .plain_values import PlainValues

_MOST_CHARACTERS = 1_000_000  # in one call
_BATCH = 100


class Arguments:
    """What it gives lacks the `fixed` arguments, and is valid once they are added. It gives nothing twice.

    Its methods raise BeyondOurLimits.
    """

    def __init__(self, tool: Json, typed: Json, revision: str, seconds: float) -> None:
        """`typed` has the arguments to hold fixed, as they are given to `Call Tool`."""
        self._schema = as_dict(tool.get("inputSchema"))
        self._revision = revision
        self._seconds = seconds
        problem = validation.schema_problem(self._schema, revision, seconds)
        if isinstance(problem, problems.InvalidSchema):
            raise Failure(f"The input schema of tool '{quote(tool['name'])}' can't be used: {problem}.")
        if problem:
            raise problems.BeyondOurLimits(problem.text)
        self.fixed = conversion.convert(typed, self._schema, seconds)
        self._refuse_unknown([name for name in typed if not name.endswith(":")])
        self._values = PlainValues(self._schema, revision, seconds)
        self._addresses = Addresses(self._values)
        objects = [variant for variant in self._values.variants(self._values.top) if variant["type"] == "object"]
        self._tops = [self._without_fixed(variant) for variant in objects]
        self._seen: set[str] = set()
        # This says why the first arguments that were dropped are invalid.
        self.first_problem: problems.Problem | None = None

    def _refuse_unknown(self, names: list[str]) -> None:
        """A tool would ignore such a name, and get generated values for the argument that was meant."""
        outline = Outline(self._schema, self._seconds)
        known = outline.names(outline.root)
        if outline.invites_other_names(outline.root):
            return
        for name in names:
            if name not in known and not outline.matches_a_pattern(outline.root, name):
                raise UsageError(f"The tool has no argument '{quote(name)}'. {nearest(name, known)}")

    def _without_fixed(self, top: Schema) -> Schema:
        properties = {name: inner for name, inner in as_dict(top.get("properties")).items() if name not in self.fixed}
        required = [name for name in parts.required(top) if name not in self.fixed]
        has_nothing_to_vary = not properties and not required and top.keys().isdisjoint(parts.HOLDERS_OF_SCHEMAS)
        closed = {"additionalProperties": False} if has_nothing_to_vary else {}
        return top | closed | {"properties": properties, "required": required}

    def edges(self) -> Iterator[Json]:
        return self._usable(edges.edges(self._values, self._tops))

    def random(self, count: int, seed: int) -> list[Json]:
        if not self._tops:
            return []
        schema = self._tops[0] if len(self._tops) == 1 else {"anyOf": self._tops}
        # Some of the draws are repeats, or invalid.
        drawn = random_values.draw(schema, self._values.root, count + count // 4 + 5, seed)
        return list(itertools.islice(self._usable(value for value in drawn if isinstance(value, dict)), count))

    def allows(self, arguments: Json) -> bool:
        is_safe = self._made_safe(arguments) == arguments
        return is_safe and not validation.problem(arguments | self.fixed, self._schema, self._revision, self._seconds)

    def _made_safe(self, arguments: Json) -> Json:
        safe = self._addresses.made_safe(arguments)
        return {name: value for name, value in safe.items() if name not in self.fixed}

    def _usable(self, proposed: Iterable[Json]) -> Iterator[Json]:
        fresh = self._fresh(proposed)
        # Validation may start a process, which then serves a whole batch.
        while batch := list(itertools.islice(fresh, _BATCH)):
            whole = [arguments | self.fixed for arguments in batch]
            found = validation.problems(whole, self._schema, self._revision, self._seconds)
            for arguments, problem in zip(batch, found, strict=True):
                self.first_problem = self.first_problem or problem
                if problem is None:
                    yield arguments

    def _fresh(self, proposed: Iterable[Json]) -> Iterator[Json]:
        for arguments in proposed:
            free = {name: value for name, value in arguments.items() if name not in self.fixed}
            if len(json.dumps(free)) > _MOST_CHARACTERS:
                continue
            safe = self._made_safe(free)
            text = json.dumps(safe, sort_keys=True)
            if text not in self._seen:
                self._seen.add(text)
                yield safe
