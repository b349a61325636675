"""Tells whether a name, such as `API_KEY` or `nextPageToken`, stands for a secret."""

import re
from functools import lru_cache

_SECRET_WORDS = (
    r"(?:token|secrets?|pass ?(?:word|wd|phrase|code)s?|\b(?:authorization|cookies?|credentials?|jwt|bearer)|\bauth$"
    r"|(?:api|access|private|secret|signing|encryption|license|subscription|session|master|auth|app) ?keys?"
    r"|(?:access|refresh|api|auth) tokens|code verifier)\b"
)
_SECRET_SUFFIX = r"_(?:KEY|PASS|PWD|PAT)$|(?:^|_)pwd$|^(?:db_?)?pass$"
# Only right before the word: PAGE_ACCESS_TOKEN and CACHE_PASSWORD are secrets.
_HARMLESS = (
    r"\b(?:page|paging|next|prev|previous|after|before|continue|continuation|cursor|pagination|scroll|resume|sync"
    r"|progress|idempotency|max|min|total|input|output) token\b"
    r"|\b(?:public|primary|foreign|sort|partition|cache|idempotency|project|issue|space|object|routing) key$"
    r"|^(?:no|use|with|requires?|enable|disable|skip|has|is|allow)\b"
)
_HARMLESS_AFTER = (
    r"(?! (?:for|in|of) ).*"
    r"\b(?:type|kind|format|mode|method|scheme|endpoint|url|uri|server|issuer|audience|scope|domain|file|path|dir|id"
    r"|name|label|hint|header|field|env|var|count|limit|length|size|usage|budget|ttl|lifetime|timeout|age|expire|expiry"
    r"|expiration|at|in|status|error|message|description|policy|supported|required|enabled|used|index|second|minute|hour"
    r"|day|ms|interval|created|updated|changed|date|time|version|algorithm|owner|symbol|address|price|balance|amount"
    r"|consent|banner|input|button|locator|selector|prompt|pattern)s?\b"
)


def is_secret_name(name: str) -> bool:
    return len(name) <= 100 and _is_secret_name(name)


@lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    if found := re.search(_SECRET_WORDS, words):
        after = words[found.end() :]
    elif re.search(_SECRET_SUFFIX, name):
        after = ""
    else:
        return False
    return not re.search(_HARMLESS, words) and not re.match(_HARMLESS_AFTER, after)
