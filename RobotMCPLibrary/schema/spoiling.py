"""Spoils a valid example of a tool's arguments in one way at a time, and says which limits it can't break."""

import itertools
import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from ..values.json_values import as_dict, as_list, canonical
from . import bad_values, examples, overlaps, parts, references, validation
from .attempts import Attempt, Case, Plan, Spot, without_any_option
from .bad_values import Limit
from .parts import Schema
from .problems import BeyondOurLimits, FormatMismatch, Mismatch, Problem, Undecided
from .variants import unmerged, variants

_MOST_CASES = 5000
_MOST_CHARACTERS = 50_000_000
# Another option of a union may allow the first guess, so a few are kept.
_MOST_GUESSES = 3
_MOST_RIVALS = 20  # pairs of options
# The first that a schema forbids is used. No server would convert it to a valid value, as many turn "1" into 1.
_OF_OTHER_TYPES: tuple[Any, ...] = ("wrong type", {"wrong": "type"}, ["wrong type"], 12345)
_ABSENT = object()
# These formats tell how to show or store a text, and any text has them.
_FORMATS_OF_ANY_TEXT = (None, "password", "binary", "path", "textarea")


def plan(
    schema: Schema,
    example: dict[str, Any],
    revision: str | None = None,
    seconds: float = 30,
    skip: Collection[str] = (),
) -> Plan:
    """Each case differs from `example` in one argument, and the whole schema forbids it. Raises BeyondOurLimits."""
    spoiler = _Spoiler(schema, revision, seconds)
    try:
        attempts = _bounded(attempt for attempt in spoiler.attempts(example) if attempt.kind not in skip)
    except OverflowError:
        raise BeyondOurLimits("its schema has a number that is too large") from None
    except RecursionError:
        raise BeyondOurLimits("its schema nests too deeply") from None
    proposed = {canonical(case.arguments): case.arguments for attempt in attempts for case in attempt.cases}
    forbidden = spoiler.forbidden(proposed)
    cases: dict[str, Case] = {}
    untried = []
    for attempt in attempts:
        usable = [case for case in attempt.cases if canonical(case.arguments) in forbidden]
        if usable:
            cases.setdefault(canonical(usable[0].arguments), usable[0])
        elif attempt.limit:
            untried.append(attempt.limit.replace(bad_values.UNKNOWN, "*"))
    return Plan(list(cases.values()), list(dict.fromkeys(untried)))


def _bounded(attempts: Iterator[Attempt]) -> list[Attempt]:
    found: list[Attempt] = []
    characters = 0
    for attempt in attempts:
        characters += sum(len(canonical(case.arguments)) for case in attempt.cases)
        if len(found) >= _MOST_CASES or characters > _MOST_CHARACTERS:
            raise BeyondOurLimits("there are more ways to spoil the example than we can try")
        found.append(attempt)
    return found


class _Spoiler:
    def __init__(self, schema: Schema, revision: str | None, seconds: float) -> None:
        self._schema = schema
        self._top, self._root = references.detached(schema)
        self._revision = revision
        self._ends = time.monotonic() + seconds
        self._entered: set[str] = set()
        # Each verdict may cost a process, and a recursive schema asks for the same ones again and again.
        self._known_fits: dict[str, list[Any]] = {}

    def attempts(self, example: dict[str, Any]) -> Iterator[Attempt]:
        objects = [variant for variant in variants(self._top, self._root) if variant["type"] == "object"]
        return self._of_options(objects, example, Spot("", lambda arguments: arguments))

    def forbidden(self, proposed: dict[str, Any]) -> set[str]:
        """Returns the keys of the arguments that are forbidden for more than a name which the schema doesn't know.

        Most servers drop such a name, also where their schema says `additionalProperties: false`.
        """
        for schema in (self._schema, _with_any_names(self._schema)):
            found = self._problems(list(proposed.values()), schema)
            verdicts = zip(proposed.items(), found, strict=True)
            proposed = dict(entry for entry, problem in verdicts if isinstance(problem, Mismatch))
        return set(proposed)

    def _of_value(self, schema: Any, value: Any, spot: Spot, *, is_required: bool = False) -> Iterator[Attempt]:
        options = [variant for variant in variants(schema, self._root) if self._is_possible(variant)]
        kinds = {variant["type"] for variant in options}
        for wrong in _OF_OTHER_TYPES:
            if not any(parts.within(parts.type_of(wrong), kind) for kind in kinds):
                yield Attempt("type", [spot.case("type", "of the wrong type", wrong)])
                break
        # Many servers take null for an optional argument that is left out, which does no harm.
        if is_required and "null" not in kinds and not any(variant.get("nullable") for variant in options):
            yield Attempt("null", [spot.case("null", "without a value", None)])
        if kinds & {"integer", "number"} and "boolean" not in kinds:
            # Python takes True for the number 1, so this slips through many a check of the type.
            yield Attempt("boolean-for-number", [spot.case("boolean-for-number", "as a boolean for a number", True)])
        yield from self._of_options(options, value, spot)

    def _is_possible(self, variant: Schema) -> bool:
        """Whether the schemas that could not be merged into a variant allow its type."""
        groups = [[inner] for inner in as_list(variant.get("allOf"))]
        groups += [variant[keyword] for keyword in ("anyOf", "oneOf") if keyword in variant]
        return all(any(self._of_its_type(variant, inner) for inner in group) for group in groups)

    def _of_its_type(self, variant: Schema, inner: Any) -> list[Schema]:
        """Returns the variants of `inner` that a value of `variant` can fit."""
        kind = variant["type"]
        found = variants(inner, self._root)
        return [other for other in found if parts.within(kind, other["type"]) or parts.within(other["type"], kind)]

    def _of_options(self, options: list[Schema], value: Any, spot: Spot) -> Iterator[Attempt]:
        """Spoils `value` for each option that it fits, and a made-up value for each of the others."""
        kind = "absent" if value is _ABSENT else parts.type_of(value)
        alike = [option for option in options if parts.within(kind, option["type"])]
        given = [option for option in alike if len(alike) == 1 or self._fitting([value], option)]
        for option in options:
            if option in given:
                yield from self._of_variant(option, value, spot)
            else:
                yield from self._of_made_up(option, spot)
        yield from without_any_option(given, value, spot)

    def _of_made_up(self, variant: Schema, spot: Spot) -> Iterator[Attempt]:
        if variant["type"] in ("array", "object"):
            # A schema may refer to itself, so inside what is made up, each shape is entered once.
            if spot.is_made_up and canonical(variant) in self._entered:
                return
            self._entered.add(canonical(variant))
            spot = spot._replace(is_made_up=True)
        sample = examples.sample(variant, self._root)
        if variant["type"] == "object" and not self._fitting([sample], variant):
            # The server would refuse each case for what is wrong with the sample.
            yield Attempt("other", [], f"the fields of an object for {spot.path or 'the arguments'}")
            if "oneOf" in variant and self._fitting([sample], parts.without(variant, "oneOf")):
                yield from self._of_overlaps(variant, sample, spot, ())
        else:
            yield from self._of_variant(variant, sample, spot)

    def _of_variant(
        self, variant: Schema, sample: Any, spot: Spot, beside: tuple[Schema, ...] = ()
    ) -> Iterator[Attempt]:
        """`beside` has the other schemas that the same value must fit."""
        self._check_time()
        spare_items = []
        if variant["type"] == "array":
            item_options = variants(parts.other_items(variant), self._root)
            spare_items = [choice for option in item_options for choice in option.get("enum", ())]
            # An empty list has no item to spoil or to repeat.
            sample = sample or examples.sample(variant, self._root)
            if len(sample) < len(parts.leading_items(variant)):
                spare_items = examples.sample(variant, self._root)[len(sample) :] + spare_items
        for limit in bad_values.limits(variant, sample, spare_items):
            yield from self._of_limit(limit, variant, spot, beside)
        if variant["type"] == "array":
            yield from self._of_items(variant, sample, spot)
        elif variant["type"] == "object":
            yield from self._of_fields(variant, sample, spot)
        if "oneOf" in variant:
            yield from self._of_overlaps(variant, sample, spot, beside)
        for inners, rest in unmerged(variant, self._root):
            given = []
            for option in [option for inner in inners for option in self._of_its_type(variant, inner)]:
                if self._fitting([sample], option):
                    given.append(option)
                    yield from self._of_variant(option, sample, spot, (*beside, rest))
                else:
                    yield from self._of_made_up(option, spot)
            yield from without_any_option(given, sample, spot)

    def _of_limit(
        self, limit: Limit, variant: Schema, spot: Spot, beside: tuple[Schema, ...] = ()
    ) -> Iterator[Attempt]:
        """Prefers a value that breaks this limit alone, since a server may refuse any other for another limit."""
        name = f"the {limit.keyword} of {spot.path or 'the arguments'}"
        allowed = self._fitting(limit.guesses, variant)
        breaking = [guess for guess in limit.guesses if guess not in allowed]
        alone = breaking
        for other_limits in (parts.without(variant, limit.keyword), *beside):
            alone = self._fitting(alone, other_limits, with_formats=True)
        if limit.is_near_miss:
            yield Attempt(limit.kind, [spot.case(limit.kind, limit.fault, wrong) for wrong in alone])
            return
        cases = [spot.case(limit.kind, limit.fault, wrong) for wrong in (alone or breaking)[:_MOST_GUESSES]]
        yield Attempt(limit.kind, cases, None if limit.keyword == "type" else name)
        is_proof = bool(alone) and not any(map(self._has_unknown_format, (variant, *beside)))
        if breaking and not is_proof and not limit.is_exhaustive:
            yield Attempt(limit.kind, [], name)

    def _has_unknown_format(self, variant: Schema) -> bool:
        """Whether a text has a format that we can't check, and for which a server may refuse any of our values."""
        if variant["type"] != "string" or variant.get("format") in _FORMATS_OF_ANY_TEXT:
            return False
        return bool(self._fitting(["~ {"], {"format": variant["format"]}, with_formats=True))

    def _of_items(self, variant: Schema, items: list[Any], spot: Spot) -> Iterator[Attempt]:
        schemas = [*parts.leading_items(variant), parts.other_items(variant)]
        for index, inner in enumerate(schemas[: len(items) + 1]):
            if inner and isinstance(inner, dict):
                is_valid = index < len(items) and self._fitting([items[index]], inner)
                yield from self._of_value(inner, items[index] if is_valid else _ABSENT, spot.item(items, index))

    def _of_fields(self, variant: Schema, fields: dict[str, Any], spot: Spot) -> Iterator[Attempt]:
        required = parts.required(variant)
        for name in required:
            others = {key: value for key, value in fields.items() if key != name}
            yield Attempt("missing", [Case(f"{spot.field(fields, name).path} missing", spot.put(others), "missing")])
        named = as_dict(variant.get("properties"))
        schemas = dict.fromkeys(fields, variant.get("additionalProperties")) | named
        if schemas.keys() == named.keys():
            schemas[bad_values.UNKNOWN] = variant.get("additionalProperties")
        for name, inner in schemas.items():
            is_forbidden = named.get(name) is False
            if is_forbidden or (inner and isinstance(inner, dict)):
                value = fields.get(name, _ABSENT)
                yield from self._of_value(inner, value, spot.field(fields, name), is_required=name in required)

    def _of_overlaps(self, variant: Schema, sample: Any, spot: Spot, beside: tuple[Schema, ...]) -> Iterator[Attempt]:
        """Looks for a value that fits two options of a `oneOf`, unless it is plain that none does."""
        widened = overlaps.with_fields_of_another(variant, sample, self._root) if variant["type"] == "object" else []
        if widened:
            limit = Limit("oneOf", "choice", "with the fields of two options", widened)
            yield from self._of_limit(limit, variant, spot)
        options = [self._of_its_type(variant, inner) for inner in as_list(variant["oneOf"])]
        if self._fitting_two(widened[:_MOST_GUESSES], options):
            return
        guesses = [sample]
        for listing in (variant, *itertools.chain(*options)):
            guesses += overlaps.all_values(listing) or []
        rivals = list(itertools.islice(self._rivals(variant, options), _MOST_RIVALS))
        for first, second in rivals:
            guesses += overlaps.guesses(variant, first, second, self._root)
        found = self._fitting_two(self._fitting(guesses, parts.without(variant, "oneOf")), options)
        if found or rivals:
            # Many servers take null for an argument that is left out, so it is only reported.
            usable = [value for value in found if value is not None]
            yield from self._of_limit(Limit("oneOf", "choice", "fitting two options", usable), variant, spot, beside)

    def _rivals(self, variant: Schema, options: list[list[Schema]]) -> Iterator[tuple[Schema, Schema]]:
        """Yields the pairs of options that may share a value which no list of choices has."""
        if overlaps.all_values(variant) is not None:
            return
        for first, second in overlaps.unlisted_pairs(options):
            self._check_time()
            if not overlaps.are_apart(first, second, self._root):
                yield first, second

    def _fitting_two(self, values: list[Any], options: list[list[Schema]]) -> list[Any]:
        """A server may tell two options apart by their formats, so a value must be known to have those too."""
        counts: Counter[str] = Counter()
        for option in options:
            checkable = [variant for variant in option if not self._has_unknown_format(variant)]
            fits = [self._fitting(variant.get("enum", values), variant, with_formats=True) for variant in checkable]
            counts.update(set(map(canonical, itertools.chain(*fits))))
        return [value for value in values if counts[canonical(value)] > 1]

    def _fitting(self, values: list[Any], part: Schema, *, with_formats: bool = False) -> list[Any]:
        """Returns those of the values that fit a part of the schema."""
        if not values:
            return []
        question = canonical([values, part, with_formats])
        if question not in self._known_fits:
            needed = ("$schema", "definitions") if '"$ref"' in question else ("$schema",)
            found = self._problems(values, part | {key: self._root[key] for key in needed if key in self._root})
            fits = [problem is None or (isinstance(problem, FormatMismatch) and not with_formats) for problem in found]
            self._known_fits[question] = list(itertools.compress(values, fits))
        return self._known_fits[question]

    def _check_time(self) -> None:
        if time.monotonic() > self._ends:
            raise BeyondOurLimits("finding invalid values takes us longer than the timeout")

    def _problems(self, values: list[Any], schema: Schema) -> list[Problem | None]:
        found = validation.problems(values, schema, self._revision, self._ends - time.monotonic())
        for problem in found:
            if isinstance(problem, Undecided):
                self._check_time()
                raise BeyondOurLimits(problem.text)
        return found


def _with_any_names(schema: Schema) -> Schema:
    copy: Schema = references.copied(schema)
    for _, inner in references.reachable(copy):
        for keyword in ("additionalProperties", "unevaluatedProperties"):
            if inner.get(keyword) is False:
                inner[keyword] = True
    return copy
