"""Songs, what listeners said of them, and Jev's ledger. It all lasts as long as the process."""

import secrets
import sqlite3
from collections import Counter
from typing import Any, Literal

from RobotMCPLibrary.servers.oauth import Account

from .errors import Refused

Row = dict[str, Any]
Feedback = Literal["vote", "reaction", "comment"]

_SCHEMA = """
PRAGMA foreign_keys = ON;
CREATE TABLE songs (id TEXT PRIMARY KEY, title TEXT, about TEXT, code TEXT, listener TEXT, author TEXT, screening TEXT);
CREATE TABLE feedback (song TEXT REFERENCES songs ON DELETE CASCADE, listener TEXT, author TEXT, kind TEXT, text TEXT);
CREATE UNIQUE INDEX one_vote_each ON feedback (song, listener) WHERE kind = 'vote';
CREATE TABLE jev_answers (request TEXT, answer TEXT, listener TEXT, time REAL);
CREATE INDEX by_request ON jev_answers (request);
"""

# The site's own songs have no author.
_SITE_SONGS = [
    (
        "night-bus",
        "Night Bus",
        "slow sleepy late city",
        'tempo(92);\nplay("bd hh sd hh", {bank: "Dust77"});\nplay("a2 ~ c3 ~ e3 ~ g2 ~", {synth: "triangle"});',
    ),
    (
        "sunrise-sprint",
        "Sunrise Sprint",
        "fast bright morning run",
        'tempo(150);\nplay("bd hh bd sd", {bank: "Chrome90"});\nplay("c4 e4 g4 c5", {synth: "square"});',
    ),
    (
        "low-tide",
        "Low Tide",
        "calm quiet sea waves",
        'tempo(70);\nplay("wind ~ ~ ~ chime ~ ~ ~");\nplay("d3 ~ a3 ~ f3 ~ ~ ~", {synth: "sine"});',
    ),
]


class Store:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_SCHEMA)
        self._db.executemany("INSERT INTO songs VALUES (?, ?, ?, ?, NULL, NULL, NULL)", _SITE_SONGS)

    def _query(self, sql: str, *values: object) -> list[Row]:
        return [dict(row) for row in self._db.execute(sql, values)]

    def songs(self) -> list[Row]:
        return self._query("SELECT id, title, about, author FROM songs ORDER BY rowid")

    def song(self, song_id: str) -> Row:
        for song in self._query("SELECT id, title, about, code, author, screening FROM songs WHERE id = ?", song_id):
            return song
        raise Refused(f"There is no song '{song_id}'.")

    def add_song(self, title: str, about: str, code: str, author: Account, screening: str) -> Row:
        song_id = secrets.token_hex(6)
        values = song_id, title, about, code, author.id, author.name, screening
        self._query("INSERT INTO songs VALUES (?, ?, ?, ?, ?, ?, ?)", *values)
        return self.song(song_id)

    def delete_song(self, song_id: str, listener: Account) -> None:
        if not self._query("DELETE FROM songs WHERE id = ? AND listener = ? RETURNING id", song_id, listener.id):
            raise Refused(f"You have no song '{song_id}'.")

    def add_feedback(self, song_id: str, listener: Account, kind: Feedback, text: str = "") -> None:
        self.song(song_id)
        self._query(
            "INSERT OR IGNORE INTO feedback VALUES (?, ?, ?, ?, ?)", song_id, listener.id, listener.name, kind, text
        )

    def summary(self, song_id: str) -> Row:
        rows = self._query("SELECT * FROM feedback WHERE song = ? ORDER BY rowid", song_id)
        return {
            "votes": sum(row["kind"] == "vote" for row in rows),
            "reactions": Counter(row["text"] for row in rows if row["kind"] == "reaction"),
            "comments": [{"author": row["author"], "text": row["text"]} for row in rows if row["kind"] == "comment"],
        }

    def content_of(self, listener: Account) -> Row:
        return {
            "songs": self._query("SELECT id, title, screening FROM songs WHERE listener = ?", listener.id),
            "comments": self._query(
                "SELECT song, text FROM feedback WHERE listener = ? AND kind = 'comment'", listener.id
            ),
        }

    def answer_since(self, request: str, time: float) -> str | None:
        rows = self._query("SELECT answer FROM jev_answers WHERE request = ? AND time > ?", request, time)
        return rows[0]["answer"] if rows else None

    def charge(self, listener: Account, request: str, answer: str, time: float) -> None:
        self._query("INSERT INTO jev_answers VALUES (?, ?, ?, ?)", request, answer, listener.id, time)

    def spent_by(self, listener: Account) -> int:
        return len(self._query("SELECT 1 FROM jev_answers WHERE listener = ?", listener.id))
