"""Moves cookies between a user's state and the jar of a login without a browser."""

import contextlib
from collections.abc import Iterator
from http.cookiejar import Cookie, CookieJar

from ..values.json_values import Json
from .state import Belongings, State

_UNTIL_THE_BROWSER_CLOSES = -1
# A jar adds this to a host that has no dot, such as localhost.
_LOCAL = ".local"


@contextlib.contextmanager
def jar_of(state: State) -> Iterator[CookieJar]:
    """Yields the saved cookies, and saves what becomes of them."""
    jar = CookieJar()
    for saved in state.read().cookies:
        jar.set_cookie(_for_jar(saved))
    before = Belongings([], [_for_state(cookie) for cookie in jar])
    try:
        yield jar
    finally:
        state.exchange(before, Belongings([], [_for_state(cookie) for cookie in jar]))


def _for_state(cookie: Cookie) -> Json:
    host = cookie.domain.removesuffix(_LOCAL)
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain if "." in host else host,
        "path": cookie.path,
        "expires": cookie.expires or _UNTIL_THE_BROWSER_CLOSES,
        "httpOnly": cookie.has_nonstandard_attr("HttpOnly"),
        "secure": cookie.secure,
        "sameSite": (cookie.get_nonstandard_attr("SameSite") or "Lax").capitalize(),
    }


def _for_jar(saved: Json) -> Cookie:
    domain = saved["domain"]
    expires = saved["expires"]
    others = {"SameSite": saved.get("sameSite", "Lax")}
    if saved.get("httpOnly"):
        others["HttpOnly"] = ""
    return Cookie(
        version=0,
        name=saved["name"],
        value=saved["value"],
        port=None,
        port_specified=False,
        domain=domain if "." in domain else domain + _LOCAL,
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=saved["path"],
        path_specified=True,
        secure=bool(saved.get("secure")),
        expires=None if expires == _UNTIL_THE_BROWSER_CLOSES else expires,
        discard=False,
        comment=None,
        comment_url=None,
        rest=others,
    )
