"""The kinds of breach, each with the id that messages show and that `tolerate=` takes."""

import difflib
import re
from enum import StrEnum
from typing import NamedTuple

from ..errors import Breach, Failure, OverLimit


class Kind(StrEnum):
    """docs/strict.md says what each one covers, and which rule of the specification it breaks."""

    JUNK = "junk"
    ENVELOPE = "envelope"
    STRAY_ANSWER = "stray-answer"
    REUSED_ID = "reused-id"
    SURROGATE = "surrogate"

    NULL_FIELD = "null-field"
    MISSING_FIELD = "missing-field"
    WRONG_TYPE = "wrong-type"
    WRONG_VALUE = "wrong-value"
    BASE64 = "base64"
    URI = "uri"
    NEWER_CONTENT = "newer-content"
    RESULT_TYPE = "result-type"
    EMPTY_INPUT_REQUIRED = "empty-input-required"
    TOO_MANY_COMPLETIONS = "too-many-completions"
    MIXED_CACHE_SCOPE = "mixed-cache-scope"
    HEADER_ANNOTATION = "header-annotation"

    MISSING_OUTPUT = "missing-output"
    OUTPUT_SCHEMA = "output-schema"
    OUTPUT_FORMAT = "output-format"
    INVALID_SCHEMA = "invalid-schema"
    # This one is a limit of ours, and no breach. It has an id so that a suite can go on without the verdict.
    UNJUDGED_OUTPUT = "unjudged-output"

    STRAY_PROGRESS = "stray-progress"
    PROGRESS_ORDER = "progress-order"
    UNDECLARED_LOG = "undeclared-log"
    STRAY_LOG = "stray-log"
    UNDECLARED_CHANGE = "undeclared-change"
    STRAY_CHANGE = "stray-change"
    STRAY_CANCEL = "stray-cancel"

    UNOFFERED_REQUEST = "unoffered-request"
    STATELESS_REQUEST = "stateless-request"
    NESTED_FORM = "nested-form"
    UNPAIRED_TOOL_USE = "unpaired-tool-use"
    UNASKED_TASK = "unasked-task"
    MISSING_TASK = "missing-task"
    REVIVED_TASK = "revived-task"
    WRONG_TASK = "wrong-task"
    UNCANCELLED_TASK = "uncancelled-task"

    # Only a client of a fake can commit these.
    NO_HANDSHAKE = "no-handshake"
    HTTP_HEADER = "http-header"
    PKCE = "pkce"
    RESOURCE_PARAMETER = "resource-parameter"
    TOKEN_IN_URL = "token-in-url"

    # Only an MCP App can commit these.
    APP_BLOCKED = "app-blocked"
    APP_ERROR = "app-error"
    APP_MESSAGE = "app-message"
    APP_TOOL = "app-tool"
    APP_HANDSHAKE = "app-handshake"
    # These two are rules of ours, and no breaches.
    APP_PENDING = "app-pending"
    APP_SECRET = "app-secret"

    UNKNOWN_REVISION = "unknown-revision"
    HTTP_BODY = "http-body"
    SSE_ENDPOINT = "sse-endpoint"


# These leave the client with nothing to go on with.
FATAL = frozenset({Kind.UNKNOWN_REVISION, Kind.HTTP_BODY, Kind.SSE_ENDPOINT})
TOLERABLE = frozenset(Kind) - FATAL


class Flaw(NamedTuple):
    """One thing that is wrong with a message. `text` is a clause, in which the server's own words are quoted safely."""

    kind: Kind
    text: str

    def __str__(self) -> str:
        return self.text


def parse_tolerated(given: object) -> frozenset[Kind]:
    """Reads a list of ids, or ids in one text. Raises a `ValueError` that says what was expected."""
    parts = given if isinstance(given, list | tuple | set | frozenset) else [given]
    words = re.findall(r"[^\s,]+", " ".join(map(str, parts)).lower())
    for word in words:
        if word in FATAL:
            raise ValueError(f"'{word}' can't be tolerated, since it leaves nothing to go on with")
        if word not in TOLERABLE:
            raise ValueError(f"no breach has the id '{word}'. The nearest is '{_nearest(word)}'")
    return frozenset(map(Kind, words))


def _nearest(word: str) -> str:
    ids = sorted(TOLERABLE)
    containing = [id for id in ids if word in id]
    return difflib.get_close_matches(word, containing or ids, n=1, cutoff=0)[0]


def failure(said: str, *kinds: Kind) -> Failure:
    """Returns the failure for these kinds. Its last line gives their ids."""
    ids = ",".join(kinds)
    if kinds == (Kind.UNJUDGED_OUTPUT,):
        return OverLimit(said).add(f"This is no breach. To go on without the verdict, use tolerate={ids}")
    if kinds == (Kind.APP_SECRET,):
        return OverLimit(said).add(f"This is a rule of ours, and no breach. To get only a warning, use tolerate={ids}")
    if FATAL.intersection(kinds):
        return Breach(said).add(f"Breach: {ids}")
    return Breach(said).add(f"Breach: {ids}. To get only a warning, use tolerate={ids}")
