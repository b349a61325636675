"""Parses the files in which hosts keep their settings: JSON with comments, TOML, YAML and .env."""

import io
import tomllib
from pathlib import Path
from typing import Any

from ...masking import secrets
from ...values import json_files

_YAML_TAGS_KEPT = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


def load(file: Path) -> Any:
    """Parses a config file by its suffix. In JSON and YAML a number stays text, so that 1.10 keeps its spelling."""
    text = json_files.read_text(file, "it")
    if not text.strip():
        raise ValueError("it is empty")
    try:
        return _parse(text, file.suffix.lower())
    except ValueError as error:
        # Text that is copied from a web page brings these along, and they look like spaces.
        before, no_break_space, _ = text.partition("\N{NO-BREAK SPACE}")
        if not no_break_space:
            raise
        line = before.count("\n") + 1
        raise ValueError(f"{error}. Line {line} has a no-break space, which may be the cause") from None


def _parse(text: str, suffix: str) -> Any:
    if suffix == ".toml":
        return _parse_toml(text)
    if suffix in (".yaml", ".yml"):
        return _parse_yaml(text)
    return json_files.parse(text, parse_int=str, parse_float=str)


def _parse_toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = ". Put a path with backslashes in single quotes" if "\\" in text else ""
        raise ValueError(f"it is not TOML: {error}{hint}") from None


def _parse_yaml(text: str) -> Any:
    import yaml

    class TextLoader(yaml.SafeLoader):
        """Leaves each plain value but null as text. PyYAML would read `no` as false, `010` as 8 and `80:22` as 4822."""

    TextLoader.yaml_implicit_resolvers = {
        first_character: [(tag, pattern) for tag, pattern in resolvers if tag in _YAML_TAGS_KEPT]
        for first_character, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    try:
        return yaml.load(text, TextLoader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML's own message quotes the line. A value that doesn't fit its tag, as in `!!int x`, raises the others.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise ValueError(
            f"it is not YAML{place}. Indent with spaces, and put single quotes around a value that has a backslash "
            "or starts with a sign such as @ or *"
        ) from None


def read_env_file(file: Path, subject: str) -> dict[str, str]:
    """Returns the variables in a .env file. `subject` is what a message calls the file."""
    # The public `dotenv_values` would skip a line that it can't parse. pyproject.toml bounds the package for this.
    try:
        from dotenv.parser import parse_stream
    except ImportError:
        raise ValueError(
            f"{subject} needs a parser that this release of python-dotenv lacks. Run `pip check` to see which fit"
        ) from None

    env = {}
    for line in parse_stream(io.StringIO(json_files.read_text(file, subject), newline=None)):
        lacks_value = line.key is not None and line.value is None
        if line.error or lacks_value:
            # The parser counts the blank lines before a statement as its start.
            blank_lines = line.original.string.removesuffix(line.original.string.lstrip()).count("\n")
            raise ValueError(f"line {line.original.line + blank_lines} of {subject} is not NAME=value")
        if line.key is not None and line.value is not None:
            env[line.key] = line.value
    secrets.learn(env)
    return env
