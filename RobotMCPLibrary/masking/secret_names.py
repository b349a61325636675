"""Tells whether a name, such as `API_KEY` or `nextPageToken`, stands for a secret."""

import re
from functools import lru_cache

_LONGEST_NAME = 100

# The patterns are matched against the name as lower-case words: `X-ApiKey2` is "x api key".
_CLEAR_WORDS = (
    r"(?:token|secrets?|pass ?(?:word|wd|phrase|code)s?|\b(?:authorization|cookies?|credentials?|jwt|bearer)|\bauth$"
    r"|(?:api|access|private|secret|signing|encryption|license|subscription|session|master|auth|app) ?keys?"
    r"|(?:access|refresh|api|auth) tokens|code verifier|mnemonic|seed phrase|(?:recovery|backup) codes?)\b"
)
# These words have other meanings too, so they count only in an identifier, and never in prose.
_VAGUE_WORDS = (
    r"(?<= )(?:key|pat)\b|\b(?:pass|pwd?|pswd|creds|psk|pin|otp)\b|\b(?:db|require)pass$"
    r"|^(?:x )?authentication$"
)
# PWD is the shell's folder, and PASS is a status.
_HARMLESS_NAMES = {"PWD", "PASS"}
# The word must come right before: PAGE_ACCESS_TOKEN and CACHE_PASSWORD are secrets.
_HARMLESS_BEFORE = (
    r"\b(?:page|paging|next|prev|previous|after|before|continue|continuation|cursor|pagination|scroll|resume|sync"
    r"|progress|idempotency|max|min|total|input|output) token\b"
    r"|\b(?:public|publishable|primary|foreign|sort|partition|cache|idempotency|project|issue|space|object|routing"
    r"|row|hash|range|group|lookup|unique|translation|message|hot|shortcut|evaluated|start|flag|feature|file|item"
    r"|config|setting|record|entity|document|field|column|metric|template|ticket|label|tag|experiment) key\b"
    r"|^(?:no|use|with|requires?|enable|disable|skip|has|is|allow)\b"
)
_HARMLESS_AFTER = (
    r"(?! (?:for|in|of) ).*"
    r"\b(?:type|kind|format|mode|method|scheme|endpoint|url|uri|server|issuer|audience|scope|domain|file|path|dir|id"
    r"|name|label|hint|header|field|env|var|count|limit|length|size|usage|budget|ttl|lifetime|timeout|age|expire|expiry"
    r"|expiration|at|in|status|error|message|description|policy|supported|required|enabled|used|index|second|minute|hour"
    r"|day|ms|interval|created|updated|changed|date|time|version|algorithm|owner|symbol|address|price|balance|amount"
    r"|consent|banner|input|button|locator|selector|prompt|pattern|rate|through|prefix|fingerprint|title|ref"
    r"|stdin|encryption|strength)s?\b"
)


@lru_cache(maxsize=8192)
def is_secret_name(name: str) -> bool:
    """Whether a variable, key, option or header of this name is likely to hold a secret."""
    if len(name) > _LONGEST_NAME or name in _HARMLESS_NAMES:
        return False
    words = _as_words(name)
    return _has_secret_word(words, _CLEAR_WORDS) or _has_secret_word(words, _VAGUE_WORDS)


def is_secret_phrase(words: str) -> bool:
    """The same for words of a sentence, where "API key" counts and "the key" does not."""
    return len(words) <= _LONGEST_NAME and _has_secret_word(_as_words(words), _CLEAR_WORDS)


def _as_words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


@lru_cache(maxsize=8192)
def _has_secret_word(words: str, pattern: str) -> bool:
    found = re.search(pattern, words)
    if not found or re.search(_HARMLESS_BEFORE, words):
        return False
    return not re.match(_HARMLESS_AFTER, words[found.end() :])
