"""The stand-in's own rules, where the walkthroughs don't reach them."""

import io
import subprocess
import sys
import wave
from urllib.parse import urlsplit

import httpx
import pytest
from harness import ROOT
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from fakes.music_site import sounds
from fakes.music_site.errors import Refused
from fakes.music_site.jev import BUDGET, CACHE_SECONDS, Jev
from fakes.music_site.store import Store
from RobotMCPLibrary.servers.oauth import Account

ALICE, NAMESAKE = Account("1", "Alice"), Account("2", "Alice")
OPTIONS = {"a": "cold", "b": "warm"}


def test_an_answer_is_free_for_anyone_for_an_hour():
    store = Store()
    jev = Jev(store, clock=iter([0, CACHE_SECONDS - 1, CACHE_SECONDS]).__next__)
    answers = [jev.choose(listener, "Warm?", OPTIONS) for listener in (ALICE, NAMESAKE, ALICE)]
    assert answers == [{"answer": "b", "cached": cached} for cached in (False, True, False)]
    assert (store.spent_by(ALICE), store.spent_by(NAMESAKE)) == (2, 0)


def test_an_empty_budget_leaves_only_the_cache():
    jev = Jev(Store())
    for number in range(BUDGET):
        jev.choose(ALICE, str(number), OPTIONS)
    with pytest.raises(Refused, match="used all 100"):
        jev.choose(ALICE, "one more", OPTIONS)
    assert jev.choose(ALICE, "0", OPTIONS)["cached"]
    assert not jev.choose(NAMESAKE, "one more", OPTIONS)["cached"]


def test_only_the_author_deletes_a_song_and_its_comments_go_with_it():
    store = Store()
    song = store.add_song("'; DROP TABLE songs; --", "", "", ALICE, "approved")["id"]
    store.add_feedback(song, NAMESAKE, "comment", "Nice")
    assert store.content_of(NAMESAKE) == {"songs": [], "comments": [{"song": song, "text": "Nice"}]}
    for song_id in (song, "night-bus"):
        with pytest.raises(Refused, match="You have no song"):
            store.delete_song(song_id, NAMESAKE)
    store.delete_song(song, ALICE)
    assert store.content_of(ALICE) == store.content_of(NAMESAKE) == {"songs": [], "comments": []}


def test_every_listed_sample_is_a_sound():
    for sound in sounds.CATALOGUE:
        if sound["categories"] != ["synths"]:
            with wave.open(io.BytesIO(sounds.sample(sound["name"]))) as reader:
                assert max(memoryview(reader.readframes(1000)).cast("h")) > 10_000, sound


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/api/account", {}, 401),
        ("DELETE", "/api/account/apps/1", {}, 401),
        ("POST", "/jev", {}, 401),
        ("POST", "/ai/mcp", {}, 401),
        ("GET", "/samples/nothing.wav", {}, 404),
        ("GET", "/api/songs/nothing", {}, 400),
        ("POST", "/mcp", {"origin": "null"}, 403),
        ("GET", "/api/songs", {"origin": "http://localhost"}, 403),
        ("GET", "/", {"host": "music.invalid"}, 400),
    ],
)
def test_refusals(site, method, path, headers, status):
    assert httpx.request(method, site + path, headers=headers, trust_env=False).status_code == status


def test_only_the_sites_own_page_opens_the_live_link(site):
    link = site.replace("http", "ws") + "/link?session=a"
    with connect(link, origin=site, proxy=None) as socket:
        assert socket.response.status_code == 101
    with pytest.raises(InvalidStatus, match="403"), connect(link, origin="null", proxy=None):
        pass


def test_a_taken_port_is_named(site):
    port = str(urlsplit(site).port)
    command = [sys.executable, "-m", "fakes.music_site", "--port", port]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert f"cannot listen on port {port}" in done.stderr
