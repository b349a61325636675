"""Holds the comparison to a validator: a compatible change loses no input, and lets no new output through."""

import copy
import random

import pytest
from hypothesis import settings
from jsonschema_rs import Draft202012Validator

from RobotMCPLibrary.contracts.compare import compare
from RobotMCPLibrary.protocol.lists import KEYS
from RobotMCPLibrary.schema import parts, references
from RobotMCPLibrary.schema.comparison import differences

ROUNDS = max(60, settings().max_examples * 5 // 2)  # The quick run asks for fewer examples.
SCALARS = [None, True, -1, 0, 1, 1.0, 2, 1.5, "", "a", "ab", "b"]
TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"]
NAMES = "ab"


def value(dice, depth=2):
    kind = dice.randrange(4) if depth else 0
    if kind == 0:
        return dice.choice(SCALARS)
    if kind == 1:
        return [value(dice, depth - 1) for _ in range(dice.randrange(3))]
    return {name: value(dice, depth - 1) for name in NAMES if dice.random() < 0.6}


def keyword(dice, depth):
    """Returns one keyword, or a few that belong together."""

    def inner():
        return dice.choice([True, False]) if dice.random() < 0.15 else schema(dice, depth - 1)

    def some_names():
        return dice.sample(NAMES, dice.randint(1, 2))

    makers = [
        lambda: {"type": dice.choice(TYPES)},
        lambda: {"type": dice.sample(TYPES, 3)},
        lambda: {"enum": dice.sample(SCALARS, 3)},
        lambda: {"const": dice.choice(SCALARS)},
        lambda: {"pattern": dice.choice(NAMES)},
        lambda: {"required": some_names()},
        lambda: {"dependentRequired": {"a": ["b"]}},
        lambda: {"$ref": dice.choice(["#", "#/$defs/shared", "#/$defs/shared"])},
        lambda: {dice.choice(["minimum", "exclusiveMaximum", "maxLength", "minItems"]): dice.randrange(3)},
        lambda: {dice.choice(["minProperties", "minContains", "maxContains"]): dice.randrange(3)},
    ]
    if depth > 0:
        makers += [
            lambda: {"properties": {name: inner() for name in some_names()}},
            lambda: {"properties": {name: inner() for name in some_names()}, "additionalProperties": inner()},
            lambda: {"patternProperties": {dice.choice(NAMES): inner()}},
            lambda: {dice.choice(["anyOf", "oneOf"]): [inner() for _ in range(dice.randint(1, 3))]},
            lambda: {dice.choice(["allOf", "prefixItems"]): [inner() for _ in range(dice.randint(1, 2))]},
            lambda: {dice.choice(["items", "not", "contains", "additionalProperties"]): inner()},
            lambda: {dice.choice(["unevaluatedProperties", "unevaluatedItems"]): inner()},
            lambda: {"if": inner(), dice.choice(["then", "else"]): inner()},
        ]
    return dice.choice(makers)()


def schema(dice, depth):
    made = {}
    for _ in range(dice.randint(0, 3)):
        made |= keyword(dice, depth)
    return made


def edited(dice, root):
    root = copy.deepcopy(root)
    _, part = dice.choice(list(parts.walk(root)))
    present = sorted(part.keys() - {"$defs"})
    action = dice.randrange(4) if present else 0
    if action < 2:
        part |= keyword(dice, 1)
    elif action == 2:
        del part[dice.choice(present)]
    else:
        moved = dice.choice(present)
        part[dice.choice(["allOf", "anyOf"])] = [{moved: part.pop(moved)}]
    return root


def is_compatible(old, new, field):
    contracts = [{kind: [] for kind in KEYS} | {"tools": [{"name": "t", field: side}]} for side in (old, new)]
    return all(change.kind == "compatible" for change in compare(*contracts))


def accepted(root, values):
    validator = Draft202012Validator(root)
    return {index for index, each in enumerate(values) if validator.is_valid(each)}


def names_a_new_property(old, new):
    """A client is trusted to send no property that the old schema didn't name, so the law doesn't cover this."""
    return any(change.effect == "added" for change in differences(old, new))


@pytest.mark.parametrize("seed", range(4))
def test_a_compatible_change_loses_no_input_and_adds_no_output(seed):
    dice = random.Random(seed)
    values = [*SCALARS, *(value(dice) for _ in range(300))]
    compatible = 0
    for _ in range(ROUNDS):
        old = schema(dice, 2) | {"$defs": {"shared": schema(dice, 1)}}
        old, new = dice.sample([old, edited(dice, old)], 2)
        if references.is_endless(old) or references.is_endless(new):
            continue
        before, after = accepted(old, values), accepted(new, values)
        if is_compatible(old, new, "inputSchema") and not names_a_new_property(old, new):
            compatible += 1
            assert not [values[index] for index in before - after], (old, new)
        if is_compatible(old, new, "outputSchema"):
            assert not [values[index] for index in after - before], (old, new)
    assert compatible > ROUNDS / 10
