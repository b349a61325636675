"""The application in docs/oauth.md works as written."""

import re

from harness import ROOT
from starlette.testclient import TestClient


def test_the_mounted_server_guards_the_application():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "oauth.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    exec(code, names)
    http = TestClient(names["app"], names["SITE"])
    assert http.get("/mcp").status_code == 401
    assert 'id="create-account"' in http.get("/apps").text
    assert http.get("/.well-known/oauth-protected-resource/mcp").json()["resource_name"] == "Notes"
