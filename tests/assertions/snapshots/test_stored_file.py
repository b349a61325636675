import json

import pytest
from assertions.verdicts import answer, as_text

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import scopes

KEY = "Zq8xV2mK9pLw4Rt7"
HEADER = '{"format": "rfmcp-snapshot", "version": '
VERSION_1 = """{
  "format": "rfmcp-snapshot",
  "version": 1,
  "result": {
    "content": [
      {
        "text": {"$copyOf": "structuredContent"},
        "type": "text"
      },
      {
        "data": {"$binary": "0 bytes, sha256 e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        "type": "image"
      }
    ],
    "structuredContent": {
      "$$json": {
        "$json": []
      },
      "id": {"$ignored": "number"},
      "note": {
        "$text": [
          "é\\r\\n",
          "\\u200b"
        ]
      }
    }
  }
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_format_stays_and_is_read_as_editors_save_it(snapshots, encoding):
    data = {"note": "é\r\n\u200b", "id": 1, "$json": "[]"}
    result = answer(json.dumps(data), {"type": "image", "data": ""}, structuredContent=data)
    snapshots.write(result, "$.id")
    assert snapshots.path.read_bytes() == VERSION_1.encode()
    snapshots.path.write_bytes(VERSION_1.rstrip().replace("\n", "\r\n").encode(encoding))
    assert snapshots.failure(result, "$.id") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not valid JSON"),
        ("<<<<<<< HEAD", "is not valid JSON"),
        ('{"name": "mine"}', "is not a snapshot"),
        ('{"format": "rfmcp-contract", "version": 1}', "is not a snapshot"),
        (HEADER + "2}", "has version 2, and this release reads up to version 1"),
        (HEADER + "1}", 'its "result" is no object'),
        (HEADER + '1, "result": {"a": {"$ignored": "all"}}}', "is damaged"),
    ],
)
def test_a_file_that_is_no_snapshot_of_ours_is_left_alone(snapshots, text, cause):
    snapshots.path.parent.mkdir()
    snapshots.path.write_text(text)
    assert cause in snapshots.failure(answer("a"))
    with pytest.raises(UsageError, match=cause):
        snapshots.write(answer("a"))
    assert snapshots.text == text


@pytest.mark.parametrize(
    ("known", "hidden", "data"),
    [
        (KEY, KEY, {"url": f"https://a.example/?k={KEY}"}),
        (KEY, KEY, {"rows": {KEY: 1}}),
        (KEY, KEY, {"note": "word " * 19 + f"{KEY}\nmore"}),
        (KEY, KEY, {"body": json.dumps({"a": [KEY]})}),
        ("48151623", "48151623", {"code": 48151623}),
        ("tiger", "tiger", {"said": "It is tiger"}),
        ('{"a": "tiger"}', "tiger", {"file": '{"a": "tiger"}'}),
        (None, "tiger", {"password": "tiger"}),
        (None, "tiger", {"env": [{"name": "DB_PASSWORD", "value": "tiger"}]}),
        (None, KEY, {"log": f"Authorization: Bearer {KEY}"}),
    ],
)
def test_a_secret_is_not_stored_and_its_place_fails_until_it_is_ignored(snapshots, known, hidden, data):
    if known:
        secrets.add(known)
    result = as_text(data | {"name": "a"})
    warning = snapshots.write(result)
    assert hidden not in snapshots.text
    path = warning.splitlines()[-1].strip()
    for _ in "with what masking has learnt", "without":
        assert snapshots.differences(result)[0].startswith(f"{path}: showed a secret")
        assert snapshots.failure(result, path) is None
        secrets.forget()


def test_a_copy_does_not_name_a_secret_key(snapshots):
    secrets.add(KEY)
    snapshots.write(answer("a", structuredContent={KEY: "a"}))
    assert KEY not in snapshots.text


def test_a_secret_that_is_a_word_of_mcp_spoils_nothing(snapshots):
    secrets.add("text")
    snapshots.write(answer("a"))
    assert snapshots.failure(answer("a")) is None


@pytest.mark.parametrize("is_known", [True, False])
def test_a_value_that_turns_into_a_secret_fails(snapshots, is_known):
    snapshots.write(as_text({"note": "<secret>"}))
    if is_known:
        secrets.add(KEY)
    assert snapshots.failure(as_text({"note": "<secret>"})) is None
    assert snapshots.failure(as_text({"note": KEY}))


def test_a_secret_that_is_learnt_later_is_gone_when_the_run_ends(snapshots):
    snapshots.write(as_text({"ticket": KEY}))
    assert KEY in snapshots.text
    secrets.add(KEY)
    assert scopes.stack[0].unwind() == []
    assert snapshots.stored["content"][0]["text"] == {"$json": {"ticket": {"$secret": "string"}}}


@pytest.mark.parametrize("name", ["password", "db-password"])
@pytest.mark.parametrize("before", [{}, {"password": None, "db-password": None}])
def test_a_failure_shows_a_plain_password_where_the_mask_finds_it(snapshots, name, before):
    snapshots.write(as_text(before))
    leaking = as_text(before | {name: "tiger"})
    secrets.learn(leaking.raw)
    failure = snapshots.failure(leaking)
    assert "tiger" in failure
    assert "tiger" not in secrets.mask(failure)


@pytest.mark.parametrize("secret", [KEY, "password: tiger"])
def test_an_excerpt_of_a_long_line_does_not_cut_a_secret(snapshots, secret):
    def line(gap, word):
        return answer(f"{'x ' * 200}{secret} {'y' * gap} {word} {'y' * gap} {secret} {'x ' * 200}")

    secrets.add(KEY)
    secrets.learn(secret)
    for gap in range(40, 62):
        snapshots.path.parent.mkdir(exist_ok=True)
        snapshots.path.write_text(HEADER + f'1, "result": {json.dumps(line(gap, "a").raw)}}}')
        shown = secrets.mask(snapshots.differences(line(gap, "b"))[0])
        assert not any(piece in shown for piece in ("Zq", "t7", "ti", "er "))
