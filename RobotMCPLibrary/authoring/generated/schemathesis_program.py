"""Draws random values with Schemathesis. It reads one request a line, and answers each with one line.

It is a program of its own because nothing can interrupt a draw, because Schemathesis patches Hypothesis, and because
Hypothesis mixes in the constants of every loaded module, so that a seed would repeat a run only in the same suite.
"""

import contextlib
import json
import sys
from typing import Any

import hypothesis
import schemathesis


def draw(schemas: dict[str, Any], count: int, seed: int) -> list[Any]:
    """`schemas` has the one to draw from as `wanted`, and those that it refers to."""
    # Schemathesis offers its generator only for an API's operations. No request is sent.
    body = {"required": True, "content": {"application/json": {"schema": schemas["wanted"]}}}
    api = {
        "openapi": "3.1.0",
        "info": {"title": "", "version": ""},
        "paths": {"/": {"post": {"requestBody": body, "responses": {}}}},
        "components": {"schemas": schemas},
    }
    # Without a config, it would look for a file of the user's.
    config = schemathesis.Config()
    # To list the characters of a codec takes Hypothesis a second. Lone surrogates are dropped below instead.
    config.projects.default.generation.codec = None
    operation = schemathesis.openapi.from_dict(api, config=config)["/"]["POST"]
    values = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    @hypothesis.given(operation.as_strategy(generation_mode=schemathesis.GenerationMode.POSITIVE))
    def collect(case: Any) -> None:
        with contextlib.suppress(TypeError, ValueError):  # A few values, such as bytes, are no JSON.
            json.dumps(case.body, allow_nan=False, ensure_ascii=False).encode()
            values.append(case.body)

    with contextlib.suppress(hypothesis.errors.Unsatisfiable):
        collect()
    return values


def main() -> None:
    for line in sys.stdin.buffer:
        answer: dict[str, Any]
        try:
            with contextlib.redirect_stdout(sys.stderr):
                answer = {"values": draw(**json.loads(line))}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}".partition("\n")[0]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
