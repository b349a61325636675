"""The tools, resources and prompts that a fake offers."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mcp import types
from mcp.shared.uri_template import UriTemplate
from pydantic import BaseModel, TypeAdapter
from starlette.requests import Request

from ...assertions import matching
from ...masking import secrets
from ...protocol import lists
from ...protocol.revisions import REVISIONS
from ...schema import problems, validation
from ...values.json_values import Json
from ..models import check_sendable, explained
from .answers import Answer


@dataclass(frozen=True)
class Kind:
    """`field` holds the items of this kind in a list result, a contract and a config file."""

    noun: str
    field: str
    model: type[BaseModel]

    @property
    def key(self) -> str:
        return lists.KEYS[self.field]

    @property
    def capability(self) -> str:
        return lists.LISTS[self.field].capability

    @property
    def list_method(self) -> str:
        return lists.LISTS[self.field].method


TOOL = Kind("tool", "tools", types.Tool)
RESOURCE = Kind("resource", "resources", types.Resource)
TEMPLATE = Kind("resource", "resourceTemplates", types.ResourceTemplate)
PROMPT = Kind("prompt", "prompts", types.Prompt)
KINDS = (TOOL, RESOURCE, TEMPLATE, PROMPT)

_ANSWERS = TypeAdapter(list[Any])
_COMPLETIONS = TypeAdapter(dict[str, list[str]])


@dataclass(frozen=True)
class Call:
    """What a tool that is written in Python gets. Over stdio there is no `request`."""

    arguments: Json
    environment: Mapping[str, str]
    request: Request | None


Function = Callable[[Call], Awaitable[Answer]]


@dataclass(frozen=True, eq=False)
class Item:
    """`definition` is what the fake lists. `function` answers when none of `answers` applies."""

    kind: Kind
    definition: Json
    answers: tuple[Answer, ...] = ()
    completions: Mapping[str, list[str]] = field(default_factory=dict)
    function: Function | None = None
    # The fake's recording answers when none of `answers` applies.
    is_replayed: bool = False

    @property
    def name(self) -> str:
        return str(self.definition[self.kind.key])

    def __str__(self) -> str:
        return f"{self.kind.noun} '{secrets.quote(self.name)}'"

    @cached_property
    def template(self) -> UriTemplate:
        return UriTemplate.parse(self.name)

    def next_answer(self, arguments: Json) -> Answer | None:
        answer = self.coming_answer(arguments)
        if answer:
            answer.take_turn()
        return answer

    def coming_answer(self, arguments: Json) -> Answer | None:
        """The `when` that names most arguments wins. Answers with the same `when` come in turn; the last repeats."""
        fitting = [answer for answer in self.answers if not any(matching.differences(arguments, answer.when))]
        if not fitting:
            return None
        best = max(reversed(fitting), key=lambda answer: len(answer.when))
        series = [answer for answer in fitting if answer.when == best.when]
        for answer in series:
            if not answer.has_had_turn:
                return answer
        return best

    def with_answer(self, fields: Any, folder: Path) -> "Item":
        with explained(f"The answer of {self}"):
            check_sendable(fields)
            answer = Answer.model_validate(fields)
            answer.read_file(folder)
            if self.kind is TOOL:
                types.CallToolResult.model_validate(answer.tool_result({}, stateless=True))
            elif self.kind is PROMPT:
                types.GetPromptResult.model_validate(answer.prompt_result({}))
            else:
                types.ReadResourceResult.model_validate(answer.resource_result({}, self.name, None))
        return dataclasses.replace(self, answers=(*self.answers, answer))


def find_template(templates: Iterable[Item], uri: str) -> tuple[Item, Json] | None:
    """Returns the first template that fits, with the values of its variables."""
    for item in templates:
        variables = item.template.match(uri)
        if variables is not None:
            return item, variables
    return None


def listed(kind: Kind, definition: Json) -> Item:
    """Returns an item with no answers, from its definition as a server lists it."""
    item = Item(kind, definition)
    with explained(f"The {item}"):
        check_sendable(definition)
        kind.model.model_validate(definition, by_name=False)
        if kind is TEMPLATE:
            UriTemplate.parse(item.name)
        if kind is TOOL and definition["inputSchema"].get("type") != "object":
            raise ValueError('Its input schema must have "type": "object"')
    return item


def written(kind: Kind, fields: Json, folder: Path, base: Json | None = None) -> Item:
    """Returns an item from what a user writes: its definition, its completions, and an answer or `answers`.

    The definition adds to `base`, which is what a contract has of the item. A `file` is found from `folder`.
    """
    name = fields.get(kind.key)
    with explained(f"A {kind.noun}"):
        if not isinstance(name, str) or not name:
            raise ValueError(f'It has no "{kind.key}"')
    defaults: Json = {"name": name}
    if kind is TOOL:
        defaults["inputSchema"] = {"type": "object"}
    definition = dict(fields)
    first_answer = {key: definition.pop(key) for key in Answer.model_fields if key in definition}
    if isinstance(definition.get("arguments"), list):
        definition["arguments"] = [_prompt_argument(argument) for argument in definition["arguments"]]
    with explained(f"The {kind.noun} '{secrets.quote(name)}'"):
        answers = _ANSWERS.validate_python(definition.pop("answers", []))
        completions = _COMPLETIONS.validate_python(definition.pop("completions", {}))
        _check_keys(kind, definition)
        item = listed(kind, (base or defaults) | definition)
        _check_schemas(fields)
    item = dataclasses.replace(item, completions=completions)
    if first_answer:
        answers = [first_answer, *answers]
    for answer in answers:
        item = item.with_answer(answer, folder)
    return item


def from_keyword(noun: str, fields: Json) -> Item:
    """Returns the item that an `Add Fake ...` keyword describes. Its `file` is found from the current folder."""
    kind = next(kind for kind in KINDS if kind.noun == noun)
    if kind is RESOURCE and UriTemplate.is_template(fields["uri"]):
        kind = TEMPLATE
        fields = dict(fields)
        fields[TEMPLATE.key] = fields.pop("uri")
    return written(kind, fields, Path())


def _check_keys(kind: Kind, definition: Json) -> None:
    known = [field.alias or key for key, field in kind.model.model_fields.items()]
    unknown = definition.keys() - known
    if unknown:
        known += [*Answer.model_fields, "answers", "completions"]
        raise ValueError(f"It has the key '{secrets.quote(min(unknown))}'. The keys are {', '.join(known)}")


def _check_schemas(fields: Json) -> None:
    for key, noun in (("inputSchema", "input schema"), ("outputSchema", "output schema")):
        # The oldest revision allows the most drafts, and a fake may list references that lead nowhere.
        problem = validation.schema_problem(fields.get(key) or {}, REVISIONS[0])
        if type(problem) is problems.InvalidSchema:
            raise ValueError(f"Its {noun} is wrong at {problem.path}: {problem.reason}")


def _prompt_argument(argument: Any) -> Any:
    """A name alone stands for a required argument."""
    return {"name": argument, "required": True} if isinstance(argument, str) else argument
