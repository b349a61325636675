"""Gets random values for a schema from `schemathesis_program.py`, which one process runs for all tools."""

import asyncio
import importlib.util
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...masking.secrets import quote
from ...runtime import loop, processes, scopes
from ...schema import parts, references
from ...schema.parts import Schema
from ...schema.problems import BeyondOurLimits
from ...values.json_values import Json, as_dict

_SECONDS_FOR_A_DRAW = 30.0
_SECONDS_FOR_A_VALUE = 0.1
_SET_OR_ESCAPE = re.compile(r"\[(?:[^\]\\]|\\.)*\]|\\.", re.DOTALL)
_ASCII_CLASSES = {r"\d": "0-9", r"\w": "A-Za-z0-9_"}
_SPEAK_OF_OTHER_NAMES = {"additionalProperties", "patternProperties", "minProperties"}


class _Program:
    def __init__(self) -> None:
        self._child: processes.Child | None = None
        self._output = bytearray()
        self._errors = b""
        self._has_answered = asyncio.Event()

    async def start(self) -> processes.Child:
        if self._child is None:
            env = {name: value for name, value in os.environ.items() if not name.startswith(("HYPOTH", "SCHEMATH"))}
            # Hypothesis does without its caches where it can't write them, and so leaves no folder behind.
            env |= {"HYPOTHESIS_STORAGE_DIRECTORY": os.devnull, "PYTHONHASHSEED": "0"}
            command = [sys.executable, "-P", str(Path(__file__).with_name("schemathesis_program.py"))]
            self._output.clear()
            self._child = await processes.start(command, env, None, self._on_stdout, self._on_stderr)
            self._child.exited.add_done_callback(lambda _: self._has_answered.set())
        return self._child

    def _on_stdout(self, data: bytes) -> None:
        self._output += data
        if data.endswith(b"\n"):
            self._has_answered.set()

    def _on_stderr(self, data: bytes) -> None:
        self._errors = (self._errors + data)[-2000:]

    async def ask(self, request: Json, seconds: float) -> Json:
        child = await self.start()
        self._has_answered.clear()
        child.write(json.dumps(request).encode() + b"\n")
        try:
            async with asyncio.timeout(seconds):
                if not child.exited.done():
                    await self._has_answered.wait()
            if child.exited.done():
                last_line = self._errors.strip().rpartition(b"\n")[2]
                raise BeyondOurLimits(f"Schemathesis ended with code {child.exited.result()}: {quote(last_line)}")
        except BaseException as error:
            # Its late answer must not pass for that to the next request.
            await self.stop()
            if isinstance(error, TimeoutError):
                raise BeyondOurLimits(f"Schemathesis did not finish within {seconds:.0f} s") from None
            raise
        answer: Json = json.loads(self._output)
        self._output.clear()
        return answer

    async def stop(self) -> None:
        child = self._child
        self._child = None
        if child:
            await child.stop(exits_at_eof=False)


_program = scopes.ScopedValue[_Program]()


def require_installed() -> None:
    if importlib.util.find_spec("schemathesis") is None:
        raise UsageError(
            'Generating arguments needs the package schemathesis. Run: pip install "robotframework-robotmcp[fuzz]"'
        )


def start() -> None:
    """Lets Schemathesis load while other work goes on."""
    loop.run(_of_the_run().start())


def _of_the_run() -> _Program:
    program = _program.get()
    if program is None:
        run = scopes.stack[0]
        program = run.values[_program] = _Program()
        run.defer("the generator of random values", lambda: loop.run(program.stop()))
    return program


def draw(schema: Schema, root: Schema, count: int, seed: int) -> list[Any]:
    """Returns up to `count` values, most of which fit `schema`, a part of `root`. Raises BeyondOurLimits."""
    request = {"schemas": _as_components(schema, root), "count": count, "seed": seed}
    answer = loop.run(_of_the_run().ask(request, _SECONDS_FOR_A_DRAW + count * _SECONDS_FOR_A_VALUE))
    if "error" in answer:
        raise BeyondOurLimits(f"Schemathesis says {quote(answer['error'], 300)}")
    values: list[Any] = answer["values"]
    return values


def _as_components(wanted: Schema, root: Schema) -> Json:
    """Returns copies of `wanted` and of all that it refers to, each under a name, as OpenAPI keeps them."""
    components = {"wanted": _copy(wanted)}
    names: dict[str, str] = {}
    schemas = []
    waiting = [components["wanted"]]
    while waiting:
        for _, schema in parts.walk(waiting.pop()):
            schemas.append(schema)
            reference = schema.get("$ref")
            if not isinstance(reference, str):
                continue
            if reference not in names:
                names[reference] = f"part{len(names)}"
                components[names[reference]] = _copy(references.target(schema, root))
                waiting.append(components[names[reference]])
            schema["$ref"] = f"#/components/schemas/{names[reference]}"
    joins_objects = any(map(_joins_objects, schemas))
    for schema in schemas:
        _adapt(schema, may_close=not joins_objects)
    return components


def _copy(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return references.copied({keyword: rule for keyword, rule in schema.items() if keyword not in parts.DEFINITIONS})


def _joins_objects(schema: Schema) -> bool:
    """Whether the properties of one object may be listed in several schemas."""
    applies_others = bool(schema.keys() & {*parts.IN_PLACE, "$ref"})
    return len(schema.get("allOf", ())) > 1 or ("properties" in schema and applies_others)


def _adapt(schema: Schema, *, may_close: bool) -> None:
    # OpenAPI gives these a meaning that they lack in a tool's schema.
    for keyword in ("readOnly", "writeOnly", "nullable", "discriminator", "example", "examples", "default"):
        schema.pop(keyword, None)
    if schema.get("format") == "binary":
        del schema["format"]
    if isinstance(schema.get("pattern"), str):
        schema["pattern"] = _SET_OR_ESCAPE.sub(_in_ascii, schema["pattern"])
    # Names that the schema doesn't list are valid, but a tool ignores them, and they would be most of what is drawn.
    names = as_dict(schema.get("properties")).keys()
    lists_all = names and names >= set(parts.required(schema)) and not schema.keys() & _SPEAK_OF_OTHER_NAMES
    if may_close and lists_all:
        schema["additionalProperties"] = False


def _in_ascii(token: re.Match[str]) -> str:
    """In JSON Schema, `\\d` and `\\w` know only ASCII. Hypothesis reads them as Python does."""
    text = token[0]
    if text in _ASCII_CLASSES:
        return f"[{_ASCII_CLASSES[text]}]"
    return re.sub(r"\\.", lambda escape: _ASCII_CLASSES.get(escape[0], escape[0]), text)
