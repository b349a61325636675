"""Scores masking on corpus.json: `python tests/masking/corpus.py` prints each error and both rates.

The corpus is model-labelled, by a model that had not seen the code. Its secrets are made up.
"""

import json
import shlex
from pathlib import Path

from RobotMCPLibrary.masking import secrets

ENTRIES = json.loads(Path(__file__).with_name("corpus.json").read_text("utf-8"))


def learn(where, context):
    """Gives the context to masking as the library does when it meets one there."""
    if where == "command":
        secrets.learn_command(shlex.split(context))
    elif where == "url":
        secrets.learn_request(context, {})
    elif where == "header":
        lines = (line.partition(":") for line in context.splitlines())
        secrets.learn_request("", {name: value.strip() for name, _, value in lines})
    elif where == "env":
        lines = (line.partition("=") for line in context.splitlines())
        secrets.learn({name: value for name, _, value in lines})
    else:
        secrets.learn({"content": [{"type": "text", "text": context}]})


def characters_masked(entry):
    """How many characters of the entry's value are masked in its context."""
    secrets.forget()
    learn(entry["where"], entry["context"])
    masked = {position for start, end in secrets.find(entry["context"]) for position in range(start, end)}
    start = entry["context"].index(entry["value"])
    return sum(position in masked for position in range(start, start + len(entry["value"])))


def missed():
    """The secrets of which anything but white space shows."""
    entries = [entry for entry in ENTRIES if entry["kind"] == "secret"]
    return [entry for entry in entries if characters_masked(entry) < len("".join(entry["value"].split()))]


def masked_by_mistake():
    """The look-alikes of which any part is masked."""
    return [entry for entry in ENTRIES if entry["kind"] == "lookalike" and characters_masked(entry)]


def masked_elsewhere():
    """Those of them that are also masked away from their context."""
    return [entry for entry in masked_by_mistake() if characters_masked(entry) and secrets.find(entry["value"])]


if __name__ == "__main__":
    for find, kind in (missed, "secret"), (masked_by_mistake, "lookalike"), (masked_elsewhere, "lookalike"):
        errors = find()
        print(f"{find.__name__}: {len(errors)} of {sum(entry['kind'] == kind for entry in ENTRIES)}")
        for entry in errors:
            print(f"  {entry['where']}: {entry['value'][:40]!r} in {entry['context'][:220]!r}")
