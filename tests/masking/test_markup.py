"""Masking a message in HTML keeps its markup."""

import html

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.reporting import markup

VALUE = "Zq8vLm3xTk9w"
AWKWARD = "p@ss \"w0rd\" 'é'/<&>\\+=%41"


def test_html_keeps_its_markup():
    for value in "a", "href", "iVBO", AWKWARD, VALUE:
        secrets.add(value)
    before = f'<a href="/?x={VALUE}">a {html.escape(AWKWARD)}</a><img src="data:image/png;base64,iVBO" alt={VALUE}>'
    mask = "&lt;secret&gt;"
    after = f'<a href="/?x={mask}">{mask} {mask}</a><img src="data:image/png;base64,iVBO" alt={mask}>'
    assert markup.mask_html(before) == after
    assert markup.mask_html(after) == after


def test_secret_that_looks_like_a_tag_in_careless_html():
    secrets.add("Zq8v<b>Tk9w")
    assert markup.mask_html("<i>Zq8v<b>Tk9w</i>") == "<i>&lt;secret&gt;</i>"


def test_secret_chosen_to_match_markup_breaks_no_tag():
    page = "<details open><summary><b>x onmouseover=alert(1) </b></summary></details>"
    secrets.learn({"token": "ils open><summary><b>"})
    assert markup.mask_html(page) == page
