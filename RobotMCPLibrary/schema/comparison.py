"""Says how one JSON Schema differs from another in what it allows. What can't be proved harmless is `different`.

Two things are taken on trust: that nobody sends a property which a schema neither names nor invites, and that nobody
leaves out the tag which a `discriminator` names.
"""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, get_args

from ..masking.secrets import quote
from ..values.json_values import as_dict, canonical
from . import changes, drafts, parts, references
from .changes import Difference, Effect
from .parts import Place, Schema
from .problems import BeyondOurLimits
from .tags import Tags
from .variants import resolved, variants, with_choices_joined

# One changed definition can be reached by millions of paths.
_MOST_OF_ONE_EFFECT = 50
_HARMLESS = ("wording", "note")

_KEYWORDS_OF_TYPE = {
    "string": {"minLength", "maxLength", "pattern", "format"},
    "number": {*changes.BOUNDS, "multipleOf", "format"},
    "array": {"minItems", "maxItems", "uniqueItems", "items", "prefixItems", "additionalItems", "contains"},
    "object": {"minProperties", "maxProperties", "properties", "required", "additionalProperties", "propertyNames"},
}
_TYPED = set().union(*_KEYWORDS_OF_TYPE.values())
# With these values, a keyword changes nothing.
_NEUTRAL = {"minLength": 0, "minItems": 0, "minProperties": 0, "uniqueItems": False, "nullable": False}
_COMPARED_ELSEWHERE = {"type", "properties", "required", *changes.BOUNDS, *parts.DEFINITIONS, *parts.ANNOTATIONS}
_NAMES_OF_PLACES = {"$id", "$anchor", "$dynamicAnchor"}


def differences(old: Any, new: Any, seconds: float = 30) -> list[Difference]:
    """Raises BeyondOurLimits."""
    if canonical(old) == canonical(new):
        return []
    ends = time.monotonic() + seconds
    try:
        roots = references.localized(old), references.localized(new)
        found = [*drafts.doubts(*roots), *_Comparison(*roots, ends).run()]
        strict_roots = drafts.without_ignored_keywords(roots[0]), drafts.without_ignored_keywords(roots[1])
        if strict_roots != roots:
            found += _Comparison(*strict_roots, ends).run()
    except RecursionError:
        raise BeyondOurLimits("it nests too deeply for us to compare") from None
    return _capped(found)


class _Comparison:
    def __init__(self, old_root: Any, new_root: Any, ends: float) -> None:
        self._roots = old_root, new_root
        self._old_top = variants(_rules(resolved(old_root, old_root)), old_root)
        self._ends = ends
        # A pair of schemas has None here while it is being compared.
        self._known: dict[str, list[Difference] | None] = {}
        # This is what a pair is taken to differ in where it meets itself.
        self._assumed: dict[str, dict[Effect, Difference]] = {}

    def run(self) -> list[Difference]:
        """A recursive schema is first taken to be unchanged where it meets itself, and then as it turned out."""
        found = self._of(*self._roots)
        while self._revise_assumptions():
            self._known = {}
            effects = {difference.effect for difference in found}
            found += [difference for difference in self._of(*self._roots) if difference.effect not in effects]
        return found

    def _revise_assumptions(self) -> bool:
        is_revised = False
        for key, assumed in self._assumed.items():
            for difference in self._known.get(key) or ():
                if difference.effect not in assumed:
                    assumed[difference.effect] = difference
                    is_revised = True
        return is_revised

    def _of(self, old: Any, new: Any, step: str = "") -> list[Difference]:
        key = canonical([old, new])
        if key not in self._known:
            self._known[key] = None
            self._known[key] = _capped(self._schemas(old, new))
        found = self._known[key]
        if found is None:
            found = list(self._assumed.setdefault(key, {}).values())
        return [difference._replace(path=step + difference.path) for difference in found]

    def _schemas(self, old: Any, new: Any) -> Iterator[Difference]:
        old_root, new_root = self._roots
        old, new = resolved(old, old_root), resolved(new, new_root)
        yield from changes.of_annotations(old, new)
        olds, news = variants(_rules(old), old_root), variants(_rules(new), new_root)
        yield from _wording_of_choices(olds, news)
        olds, news = with_choices_joined(olds), with_choices_joined(news)
        types = f"type was {_types(olds)}, now {_types(news)}"
        tags = Tags(olds, news, self._roots)
        # Each old variant needs a new one that covers it, and the other way round.
        for before, covering in _candidates(olds, news, tags):
            rivals = [_capped(self._variants(before, after)) for after in covering]
            lost = _unpaired(before, "narrower", tags, types)
            yield from (found for found in _closest(rivals, lost) if found.effect != "wider")
            if not covering:
                yield from self._vanished_fields(before, news)
        for after, covering in _candidates(news, olds, tags):
            rivals = [_capped(self._variants(before, after)) for before in covering]
            for found in _closest(rivals, _unpaired(after, "wider", tags, types)):
                if found.effect in ("wider", "different", "removed"):
                    yield found._replace(effect="wider")

    def _vanished_fields(self, lost: Schema, news: list[Schema]) -> Iterator[Difference]:
        """Finds the fields of an option that is gone, at any depth, that none of the remaining options has."""
        if lost["type"] not in ("object", "array"):
            return
        remaining = [new for new in news if new["type"] == lost["type"]] or [{"type": lost["type"]}]
        lacking = [
            {found.path for found in self._variants(lost, new) if found.effect in ("removed", "vanished")}
            for new in remaining
        ]
        for path in sorted(set().union(*lacking)):
            if all(_lies_in(path, paths) for paths in lacking):
                yield Difference("vanished", "removed with its option of a union", path)

    def _variants(self, old: Schema, new: Schema) -> Iterator[Difference]:
        if time.monotonic() > self._ends:
            raise BeyondOurLimits("comparing it takes us longer than the timeout")
        yield from changes.of_annotations(old, new)
        old, new = changes.without_idle_limits(old, new)
        kind = "number" if old["type"] == "integer" else old["type"]
        if kind == "object":
            yield from self._properties(old, new)
        if kind == "number":
            yield from changes.of_bound("minimum", old, new)
            yield from changes.of_bound("maximum", old, new)
        ignored = _COMPARED_ELSEWHERE | _NAMES_OF_PLACES | (_TYPED - _KEYWORDS_OF_TYPE.get(kind, set()))
        old, new = _without_neutral(old), _without_neutral(new)
        sees_others = bool(parts.UNEVALUATED & {*old, *new})
        for name in sorted({*old, *new} - ignored):
            is_seen = sees_others and (name in parts.HOLDERS_OF_SCHEMAS or name == "$ref")
            is_in_both = name in old and name in new
            if is_seen and not is_in_both:
                yield Difference("different", changes.was_now(name, old, new))
            elif is_seen:
                yield from map(_as_different, self._keyword(name, old, new))
            else:
                yield from self._keyword(name, old, new)

    def _properties(self, old: Schema, new: Schema) -> Iterator[Difference]:
        olds, news = as_dict(old.get("properties")), as_dict(new.get("properties"))
        needed_before, needed_now = set(parts.required(old)), set(parts.required(new))
        for name in sorted({*olds, *news, *needed_before, *needed_now}):
            step = f".{quote(name)}"
            if name in olds and name not in news:
                yield Difference("removed", "removed", step)
                continue
            is_new = name in news and name not in olds
            if name in needed_now and name not in needed_before:
                yield Difference("narrower", "new, and required" if is_new else "now required", step)
            elif name in needed_before and name not in needed_now:
                yield Difference("wider", "no longer required", step)
            elif is_new:
                yield Difference("added", "new, and optional", step)
            if is_new:
                yield from self._new_property(old, name, news[name], step)
            elif name in news:
                yield from self._of(olds[name], news[name], step)
                if not variants(news[name], self._roots[1]) and variants(olds[name], self._roots[0]):
                    yield Difference("vanished", "removed, as it now allows no value", step)

    def _new_property(self, old: Schema, name: str, schema: Any, step: str) -> Iterator[Difference]:
        """Compares a new property with what the old schema said of the properties that it didn't name."""
        keyword = "additionalProperties" if "additionalProperties" in old else "unevaluatedProperties"
        if old.get("patternProperties") or (keyword == "unevaluatedProperties" and keyword in old):
            yield Difference("narrower", "new, where other keywords may have allowed that name", step)
        if old.get(keyword) is False:
            yield Difference("wider", f"new, where {keyword} was false", step)
        elif keyword in old or name in parts.required(old) or self._is_free_form(old):
            yield from (found for found in self._of(old.get(keyword), schema, step) if found.effect not in _HARMLESS)

    def _is_free_form(self, old: Schema) -> bool:
        """An object that names no property invites any, except at the top, where it stands for no arguments."""
        return "properties" not in old and old not in self._old_top

    def _keyword(self, name: str, old: Schema, new: Schema) -> Iterator[Difference]:
        before, after = old.get(name), new.get(name)
        holds_one_schema = name in ("items", "additionalProperties") and list not in (type(before), type(after))
        if holds_one_schema and (before is False) != (after is False):
            yield Difference("narrower" if after is False else "wider", changes.was_now(name, old, new))
        elif holds_one_schema:
            yield from self._of(before, after, "[]" if name == "items" else ".*")
        else:
            yield from self._inner(name, old, new)

    def _inner(self, name: str, old: Schema, new: Schema) -> Iterator[Difference]:
        """Compares the schemas under a keyword if both sides have them in the same places, and else its text."""
        olds, news = _schemas_under(name, old, self._roots[0]), _schemas_under(name, new, self._roots[1])
        if name == "$ref" and not changes.changed(name, old, new) and olds.keys() != news.keys():
            yield Difference("different", f"its $ref to {quote(old[name])} leads nowhere on one side")
            return
        if not olds or olds.keys() != news.keys():
            yield from changes.of_keyword(name, old, new)
            return
        for place, before in olds.items():
            after = news[place]
            if isinstance(before, dict | bool) and isinstance(after, dict | bool):
                for found in self._of(before, after, f"({quote(' '.join(place))})"):
                    yield found if name == "allOf" and self._holds_for_all_parts(found) else _as_different(found)
            elif canonical(before) != canonical(after):
                yield Difference("different", changes.was_now(name, old, new))

    def _holds_for_all_parts(self, difference: Difference) -> bool:
        """Whether a change in one part of an `allOf` does the same to the whole.

        A property that is new to this part may be one that another part named or invited.
        """
        if difference.effect == "added":
            return difference.path.endswith(self._steps_to_fresh_names)
        return difference.effect in ("narrower", "wider", "vanished")

    @cached_property
    def _steps_to_fresh_names(self) -> tuple[str, ...]:
        olds, news = ([schema for _, schema in references.reachable(root)] for root in self._roots)
        inviting = ("additionalProperties", "unevaluatedProperties", "patternProperties")
        if any(schema.get(keyword, False) is not False for schema in olds for keyword in inviting):
            return ()
        known = {name for schema in olds for name in (*as_dict(schema.get("properties")), *parts.required(schema))}
        names = {name for schema in news for name in as_dict(schema.get("properties"))}
        return tuple(f".{quote(name)}" for name in names - known)


def _lies_in(path: str, others: set[str]) -> bool:
    return any(path == other or path.startswith((f"{other}.", f"{other}[")) for other in others)


def _wording_of_choices(olds: list[Schema], news: list[Schema]) -> Iterator[Difference]:
    """Compares the titles and descriptions of the choices that both sides have, before they are joined."""
    by_choices = {canonical(new["enum"]): new for new in news if "enum" in new}
    for old in olds:
        if "enum" in old and canonical(old["enum"]) in by_choices:
            found = changes.of_annotations(old, by_choices[canonical(old["enum"])])
            yield from (difference for difference in found if difference.effect == "wording")


def _schemas_under(name: str, schema: Schema, root: Any) -> dict[Place, Any]:
    if name not in schema:
        return {}
    if name != "$ref":
        return parts.children(schema, name)
    referred = references.target(schema, root)
    return {} if referred is None else {(name,): referred}


def _as_different(difference: Difference) -> Difference:
    return difference if difference.effect in _HARMLESS else difference._replace(effect="different")


def _without_neutral(schema: Schema) -> Schema:
    kept = {name: value for name, value in schema.items() if name not in _NEUTRAL or value != _NEUTRAL[name]}
    return {name: value for name, value in kept.items() if not parts.allows_any_name(name, value)}


def _candidates(variants: list[Schema], others: list[Schema], tags: Tags) -> Iterator[tuple[Schema, list[Schema]]]:
    """Yields each variant with those that might cover it. Most have a twin, which saves comparing all with all."""
    twins = {canonical(_rules(other)): other for other in others}
    for variant in variants:
        twin = twins.get(canonical(_rules(variant)))
        if twin:
            yield variant, [twin]
        else:
            alike = [other for other in others if parts.within(variant["type"], other["type"])]
            yield variant, tags.partners(variant, alike)


def _rules(schema: Schema) -> Schema:
    return {name: value for name, value in schema.items() if name not in parts.ANNOTATIONS}


def _unpaired(variant: Schema, harm: Effect, tags: Tags, types: str) -> Difference:
    """Returns what to say of a variant that has no counterpart."""
    if not tags.of(variant):
        return Difference(harm, types)
    verb = "no longer allows" if harm == "narrower" else "now allows"
    values = quote(", ".join(map(changes.shown, tags.of(variant))))
    return Difference(harm, f"{verb} {values}", f".{quote(tags.name)}")


def _closest(rivals: list[list[Difference]], unpaired: Difference) -> list[Difference]:
    def distance(rival: list[Difference]) -> tuple[int, int, int]:
        harms = [found.effect for found in rival if found.effect in (unpaired.effect, "different", "removed")]
        # An option with the same fields is more likely the same option than one that lacks some.
        return len(harms), harms.count("removed"), len(rival)

    return min(rivals, key=distance, default=[unpaired])


def _types(variants: list[Schema]) -> str:
    kinds = dict.fromkeys(variant["type"] for variant in variants)
    if kinds.keys() >= set(parts.TYPES):
        return "any"
    return quote(" or ".join(kinds)) or "none"


def _capped(found: Iterable[Difference]) -> list[Difference]:
    by_effect: dict[Effect, list[Difference]] = {effect: [] for effect in get_args(Effect)}
    for difference in dict.fromkeys(found):
        by_effect[difference.effect].append(difference)
    for group in by_effect.values():
        if len(group) > _MOST_OF_ONE_EFFECT:
            group.sort(key=lambda difference: difference.path.count("."))  # The nearest places say the most.
    return [difference for group in by_effect.values() for difference in group[:_MOST_OF_ONE_EFFECT]]
