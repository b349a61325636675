"""Tells whether a name, such as `API_KEY` or `nextPageToken`, stands for a secret."""

import re
from functools import lru_cache

_SECRET_WORDS = (
    r"(?:token|secrets?|pass ?(?:word|wd|phrase|code)s?|\b(?:authorization|cookies?|credentials?|jwt|bearer)|\bauth$"
    r"|(?:api|access|private|secret|signing|encryption|license|subscription|session|master|auth|app) ?keys?"
    r"|code verifier)\b"
)
_SECRET_SUFFIX = r"_(?:KEY|PASS|PWD|PAT)$|(?:^|_)pwd$|^(?:db_?)?pass$"
_HARMLESS_BEFORE = (
    r"\b(?:page|next|continuation|cursor|pagination|progress|public|primary|foreign|sort|partition|cache|max|min)\b"
    r"|^(?:no|use|with|requires?|enable|disable|skip|has|is|allow)\b"
)
_HARMLESS_AFTER = (
    r"\b(?:type|kind|format|mode|method|scheme|endpoint|url|uri|server|issuer|audience|scope|domain|file|path|dir|id"
    r"|name|label|hint|header|field|env|var|count|limit|length|size|usage|budget|ttl|lifetime|timeout|age|expire|expiry"
    r"|expiration|at|in|status|error|message|description|policy|supported|required|enabled)s?\b"
)


def is_secret_name(name: str) -> bool:
    return len(name) <= 100 and _is_secret_name(name)


@lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    if found := re.search(_SECRET_WORDS, words):
        before, after = words[: found.start()], words[found.end() :]
    elif re.search(_SECRET_SUFFIX, name):
        before, after = words, ""
    else:
        return False
    return not re.search(_HARMLESS_BEFORE, before) and not re.search(_HARMLESS_AFTER, after)
