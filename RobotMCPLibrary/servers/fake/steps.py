"""What a fake does on its way to an answer. A step is an object, and one of its keys names its kind."""

import uuid
from typing import Annotated, Any, Literal, Self

from mcp import types
from pydantic import Discriminator, Field, Tag, model_validator

from ...values.json_values import Json
from ..models import Model, Seconds


class Wait(Model):
    wait: Seconds


class Progress(Model):
    progress: float
    total: float | None = None
    message: str | None = None


class Log(Model):
    log: Any
    level: types.LoggingLevel = "info"
    logger: str | None = None


class Stderr(Model):
    stderr: str


class Changed(Model):
    changed: Literal["tools", "resources", "prompts"]


class Updated(Model):
    updated: str


class Notify(Model):
    notify: str
    params: Json | None = None


class Question(Model):
    """A request to the client. Placeholders find the reply under `name`."""

    name: str
    optional: bool = False  # An optional one is left out for a client that can't reply.

    def request(self, stateless: bool) -> Json:
        raise NotImplementedError

    def needs(self) -> Json:
        """Returns the capabilities that a client must have declared."""
        raise NotImplementedError


class Sample(Question):
    sample: str | Json
    name: str = Field("sample", alias="as")

    def request(self, stateless: bool) -> Json:
        params = self.sample
        if isinstance(params, str):
            params = {"messages": [{"role": "user", "content": {"type": "text", "text": params}}]}
        return {"method": "sampling/createMessage", "params": {"maxTokens": 100, **params}}

    def needs(self) -> Json:
        offers_tools = isinstance(self.sample, dict) and "tools" in self.sample
        return {"sampling": {"tools": {}} if offers_tools else {}}

    @model_validator(mode="after")
    def _check(self) -> Self:
        types.CreateMessageRequest.model_validate(self.request(stateless=False))
        return self


class Elicit(Question):
    elicit: str
    form: Json | None = Field(None, alias="schema")
    url: str | None = None
    name: str = Field("elicit", alias="as")

    def request(self, stateless: bool) -> Json:
        params: Json = {"requestedSchema": {"type": "object", "properties": {}, **(self.form or {})}}
        if self.url:
            params = {"mode": "url", "url": self.url}
            if not stateless:
                params["elicitationId"] = uuid.uuid4().hex
        return {"method": "elicitation/create", "params": {"message": self.elicit, **params}}

    def needs(self) -> Json:
        return {"elicitation": {"url" if self.url else "form": {}}}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url and self.form:
            raise ValueError("An elicitation has a schema or a url, not both")
        if self.form and "properties" not in self.form:
            raise ValueError('The schema must have its fields under "properties"')
        return self


class Roots(Question):
    roots: Literal[True]
    name: str = Field("roots", alias="as")

    def request(self, stateless: bool) -> Json:
        return {"method": "roots/list", "params": {}}

    def needs(self) -> Json:
        return {"roots": {}}


def _by_key(*kinds: str) -> Discriminator:
    def kind_of(step: Any) -> str | None:
        if not isinstance(step, dict):
            return None
        return next((kind for kind in kinds if kind in step), None)

    message = f"Expected an object with one of the keys {', '.join(kinds)}"
    return Discriminator(kind_of, custom_error_type="step", custom_error_message=message)


_Question = Annotated[Sample, Tag("sample")] | Annotated[Elicit, Tag("elicit")] | Annotated[Roots, Tag("roots")]


class Together(Model):
    together: list[Annotated[_Question, _by_key("sample", "elicit", "roots")]]


Step = Annotated[
    Annotated[Wait, Tag("wait")]
    | Annotated[Progress, Tag("progress")]
    | Annotated[Log, Tag("log")]
    | Annotated[Stderr, Tag("stderr")]
    | Annotated[Changed, Tag("changed")]
    | Annotated[Updated, Tag("updated")]
    | Annotated[Notify, Tag("notify")]
    | Annotated[Together, Tag("together")]
    | _Question,
    _by_key(
        "wait", "progress", "log", "stderr", "changed", "updated", "notify", "sample", "elicit", "roots", "together"
    ),
]


def questions(step: Step) -> list[Question]:
    if isinstance(step, Together):
        return list(step.together)
    return [step] if isinstance(step, Question) else []
