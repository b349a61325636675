"""The state file: what it accepts, how it is written, and how changes are merged."""

import base64
import json
import sys
from urllib.request import Request

import pytest

from RobotMCPLibrary.auth import cookies, state
from RobotMCPLibrary.auth.options import ClientOptions
from RobotMCPLibrary.auth.state import Belongings
from RobotMCPLibrary.auth.user import User
from RobotMCPLibrary.errors import Failure, UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import loop

NOTHING = Belongings([], [])
PASSKEY = {"credentialId": "a", "privateKey": "MC4CAQ-private-9f8e7d", "rpId": "app.test", "signCount": 1}
# Files of this version are in users' hands, so this text must always open.
VERSION_1 = json.dumps(
    {
        "rfmcp_state": 1,
        "user": "Alice",
        "passkeys": [PASSKEY],
        "cookies": [{"name": "sid", "value": "c00kie-7Hq2Lp", "domain": "app.test", "path": "/", "expires": -1}],
        "servers": {
            "https://app.test/mcp": {
                "https://id.test": [
                    {
                        "id": "1",
                        "options": {},
                        "tokens": {
                            "access_token": "access-4Rt8Zq1",
                            "refresh_token": "refresh-5Yu7Xw2",
                            "extra": {"id_token": "identity-6Io9Cv3"},
                            "authorization_server": {
                                "issuer": "https://id.test",
                                "token_endpoint": "https://id.test/t",
                            },
                            "client": {
                                "issuer": "https://id.test",
                                "client_id": "c",
                                "client_secret": "client-7Pa0Bn4",
                            },
                        },
                    }
                ]
            }
        },
    }
)


def cookie(name, value="1", domain="app.test", **others):
    return {"name": name, "value": value, "domain": domain, "path": "/", "expires": -1, **others}


@pytest.fixture
def file(tmp_path):
    yield tmp_path / "alice.json"
    secrets.forget()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_secret_in_a_file_is_known_once_it_is_opened(file, encoding):
    file.write_text(VERSION_1, encoding)
    state.in_file(str(file))
    held = "MC4CAQ-private-9f8e7d c00kie-7Hq2Lp access-4Rt8Zq1 refresh-5Yu7Xw2 identity-6Io9Cv3 client-7Pa0Bn4"
    assert set(secrets.mask_known(held).split()) == {"<secret>"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        (VERSION_1[:-9], "is damaged: it is not JSON"),
        ("\xff", "is damaged: it is not JSON"),
        ("[" * 100_000, "is damaged: it is not JSON"),
        ('{"cookies": [], "origins": []}', "is not a user's state"),
        ('{"rfmcp_state": 2}', "has format version 2"),
        (VERSION_1.replace("privateKey", "key"), "is damaged: its passkeys can't be read"),
        (VERSION_1.replace('"access_token"', '"x"'), "is damaged: its servers can't be read"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named_and_left_as_it_is(file, text, problem):
    opened_earlier = state.in_file(str(file))
    file.write_bytes(text.encode("latin-1"))
    for use in (lambda: state.in_file(str(file)), lambda: opened_earlier.exchange(NOTHING, Belongings([PASSKEY], []))):
        with pytest.raises(UsageError) as raised:
            use()
        assert str(raised.value).startswith(f"The state file '{file}' {problem}")
        assert "9f8e7d" not in str(raised.value)
    assert file.read_bytes() == text.encode("latin-1")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_the_file_is_private_whoever_made_it(file):
    state.in_file(str(file)).exchange(NOTHING, Belongings([PASSKEY], []))
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    state.in_file(str(file))
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="A link needs privileges there.")
def test_a_link_does_not_hide_the_output_folder(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "results")
    for name, output in [("link/a.json", "results"), ("results/a.json", "link")]:
        with pytest.raises(UsageError, match="inside the output folder"):
            state.in_file(str(tmp_path / name), tmp_path / output)


def test_the_folder_above_pabots_own_is_the_output_folder(tmp_path):
    own = tmp_path / "results" / "pabot_results" / "0"
    state.in_file(str(tmp_path / "a.json"), own)
    with pytest.raises(UsageError, match="inside the output folder"):
        state.in_file(str(tmp_path / "results" / "a.json"), own)


@pytest.mark.parametrize("text", [VERSION_1, base64.b64encode(VERSION_1.encode()).decode()], ids=["plain", "base64"])
def test_the_text_in_place_of_a_name_is_not_quoted(file, text):
    with pytest.raises(UsageError, match=r"^This is the text of a state file, not its name\. [\w ]+\.$"):
        state.in_file(text)


def test_a_file_that_names_its_user_is_refused_to_another(file):
    file.write_text(VERSION_1)
    with pytest.raises(UsageError, match="belongs to user 'Alice', not to 'Bob'"):
        state.in_file(str(file)).claim("Bob")


@pytest.mark.parametrize("text", [None, VERSION_1.replace('"Alice"', "null")], ids=["new", "of rfmcp login"])
def test_the_first_name_holds_in_other_processes(file, text):
    if text:
        file.write_text(text)
    one, other = state.StateFile(file), state.StateFile(file)
    one.claim("Alice")
    other.claim("Alice")
    with pytest.raises(UsageError, match="belongs to user 'Alice', not to 'Bob'"):
        state.StateFile(file).claim("Bob")


def test_a_state_is_refused_to_a_login_with_another_account(file):
    def user(*login_args):
        made = User("Member", ClientOptions(), lambda *_: "http://localhost/back", 5, state=state.in_file(str(file)))
        made.tie_state_to(login_args)
        return made

    loop.run(user("Carol", "carol@example.test", "123456").visit("http://localhost/authorize", None, 5))
    user("carol@example.test")
    user("654321", "Carol")
    with pytest.raises(UsageError, match="other login_args"):
        user("dave@example.test")
    assert "carol" not in file.read_text()


def test_no_other_login_can_put_its_account_into_a_state(file):
    user = User("Carol", ClientOptions(), None, 5, state=state.in_file(str(file)))
    before = file.read_text()

    def as_dave(*_):
        return "http://localhost/back"

    with pytest.raises(UsageError, match="another account"):
        user.sign_in("http://localhost/mcp", as_dave)
    with pytest.raises(UsageError, match="another account"):
        loop.run(user.authorize("http://localhost/authorize", None, as_dave))
    assert (user.logins, file.read_text()) == (0, before)


def test_only_what_a_browser_changed_is_saved(file):
    saved = state.in_file(str(file))
    start = saved.exchange(NOTHING, Belongings([], [cookie("kept"), cookie("gone"), cookie("theirs")]))
    saved.exchange(start, Belongings([PASSKEY], [cookie("kept"), cookie("gone"), cookie("theirs", "2")]))
    now = saved.exchange(start, Belongings([], [cookie("kept"), cookie("new"), cookie("expired", expires=5)]))
    assert now == Belongings([PASSKEY], [cookie("kept"), cookie("theirs", "2"), cookie("new")])


def test_the_wait_for_another_login_ends(file, monkeypatch):
    monkeypatch.setattr(state, "LONGEST_LOGIN_SECONDS", 0)

    async def twice(saved):
        async with saved.turn(), saved.turn():
            pass

    for saved in (state.in_file(str(file)), state.in_text(VERSION_1)):
        with pytest.raises(Failure, match="Another login has kept"):
            loop.run(twice(saved))


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "app.test", "printer.office.local"])
def test_a_login_without_a_browser_has_the_cookies_of_its_host_and_saves_changes(file, host):
    saved = state.in_file(str(file))
    others = [cookie("other", domain="other.test"), cookie("secure", domain=host, secure=True)]
    saved.exchange(NOTHING, Belongings([], [*others, cookie("mine", domain=host)]))
    request = Request(f"http://{host}:8000/authorize")
    with cookies.jar_of(saved) as jar:
        jar.add_cookie_header(request)
        next(held for held in jar if held.name == "mine").value = "2"
    assert request.get_header("Cookie") == "mine=1"
    assert saved.read().cookies == [*others, cookie("mine", "2", host, httpOnly=False, secure=False, sameSite="Lax")]


def test_options_can_be_made_again_from_what_they_ask_for():
    given = ClientOptions(id="a", issuer="https://id.test", scopes=["b", "a"], resource="", parameters={"x": "1"})
    assert ClientOptions.asking_for(given.asked_for()).asked_for() == given.asked_for() != {}
