"""Whatever a recording holds stays text, and reaches the server just as it was."""

import json
import random
import re

from authoring.sessions import add_suite, call, data, read, refusal, rows_from, run_all, text
from cli.commands import assert_passes_robocop

from RobotMCPLibrary.client.answer_setup import sampling_answer
from RobotMCPLibrary.servers.recordings.entries import Recorded

TRAP = "${{open('sprung', 'w')}}"
SCRAPS = [
    *(TRAP, "${x}", "${CURDIR}", "%{HOME}", "@{a}", "&{b}", "*{c}", "$x", "{{open('sprung', 'w')}}", "${", "$", "}"),
    *(
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "\\",
        "\\n",
        "#",
        "# ",
        "=",
        ":",
        "...",
        "|",
        " | ",
        "*",
        "?",
        "[0]",
        "(",
        '"',
        "'",
    ),
    *("é", "e\u0301", "天気", "😀", "\u2028", "\u2029", "\x85", "\xa0", "\x00", "\x1b[31m", "\ufeff", "\u212b"),
    *("null", "None", "true", "7", "007", "1.0", "[]", '{"a": 1}', "REGEXP:", "EQUALS:", "ELSE", "a", "://", "TODO"),
    *("result=", "message=", "*** Test Cases ***", "long words " * 12),
]
NAMES = ["name", "self", "arguments", "pattern", "json", "error", "uri", "result", "timeout", "a:", ""]
SCHEMAS = [{}, {"type": "string"}, {"type": "integer"}, {"type": "array"}, {"type": ["string", "null", "object"]}]


class Chance(random.Random):
    """The same seed gives the same session, but for the id."""

    def __init__(self, seed, id):
        super().__init__(seed)
        self.id = id
        self.has_id = False

    def text(self):
        scraps = self.choices(SCRAPS, k=self.choice([0, 1, 1, 2, 3, 5]))
        if self.has_id and self.random() < 0.3:
            scraps.insert(self.randint(0, len(scraps)), self.choice([" {} ", " {}[", "({})"]).format(self.id))
        return "".join(scraps)

    def name(self):
        return self.choice([self.choice(NAMES), "".join(self.choices(SCRAPS, k=2))])

    def fields(self, depth=0):
        return {self.name(): self.value(depth + 1) for _ in range(self.randint(0, 3))}

    def value(self, depth):
        kind = self.random()
        if kind < 0.25 and depth < 3:
            return self.choice([self.fields(depth), [self.value(depth + 1) for _ in range(self.randint(0, 3))]])
        return self.text() if kind < 0.75 else self.choice([None, True, False, 0, -1, 1.0, 2.5e-7, 7])

    def call(self, tool):
        answers = [text(self.text()), data(self.fields()), text(json.dumps(self.fields())), refusal(self.text())]
        error = {"code": -32000, "message": self.text()}
        said = {"messages": [{"role": "user", "content": {"type": "text", "text": self.text()}}]}
        return self.choice(
            [
                *(call(tool, self.fields(), answer) for answer in answers),
                call(tool, self.fields(), error=error),
                Recorded("resources/read", {"uri": "a://" + self.text()}, read("a://b", self.text()).result),
                Recorded("prompts/get", {"name": tool, "arguments": {self.name(): self.text()}}, said),
            ]
        )

    def session(self):
        made = [data({self.name(): {"id": self.id}}), text(f"{self.text()} ID: {self.id} {self.text()}")]
        calls = [call("create", {}, self.choice(made)), call("get", {"id": self.id}, "ok")]
        self.has_id = True
        calls += [self.call(f"{self.name()}_{letter}") for letter in "abcdefghijklmnopqrst"]
        schemas = {one.name: {name: self.choice(SCHEMAS) for name in one.arguments} for one in calls[2:]}
        return calls, schemas


def test_any_text_is_sent_and_expected_as_it_was_recorded(tmp_path):
    seeds = range(50)
    for seed in seeds:
        recorded, schemas = Chance(seed, "n-17").session()
        add_suite(tmp_path, f"seed_{seed}", recorded, Chance(seed, "n-4f0").session()[0], schemas)
    run, tests = run_all(tmp_path)
    assert {name: test.message for name, test in tests.items() if not test.passed} == {}
    assert (len(tests), run.errors) == (len(seeds), [])
    assert not (tmp_path / "sprung").exists()
    assert_passes_robocop(tmp_path)


def test_masked_arguments_come_from_the_environment_and_are_in_no_file(tmp_path):
    def session(ann, bob, wrong, in_url, token):
        return [
            call("login", {"user": "ann", "password": wrong}, refusal("Refused")),
            call("login", {"user": "ann", "password": ann}, data({"token": token, "note": f"Use {token} now"})),
            call("login", {"user": "bob", "password": bob}, f"Your key is {token}."),
            call("sync", {"as": {"user": "ann", "password": ann}, "url": f"db://u:{in_url}@host"}, token),
        ]

    given = {
        "SECRET_PASSWORD": "Wr0ng-one",
        "SECRET_PASSWORD_2": 'Ann\'s "9" \\ ${x}',
        "SECRET_PASSWORD_3": "B0b-the-2nd",
        "SECRET_URL": "Zq81-pw-77",
    }
    wrong, ann, bob, in_url = given.values()
    add_suite(tmp_path, "masked", session(*["<secret>"] * 5), session(ann, bob, wrong, in_url, "t0k-en"))
    suite = (tmp_path / "masked.robot").read_text()
    assert "<secret>" not in suite
    assert all(f"``{name}``" in suite.partition("Resource")[0] for name in given)
    assert_passes_robocop(tmp_path)
    run, tests = run_all(tmp_path, "-L", "TRACE", env=given)
    assert tests["masked"].passed, run.console
    output = (run.output / "output.xml").read_text()
    assert not any(secret in output for secret in (wrong, "Ann's", bob, in_url))
    _, tests = run_all(tmp_path)
    assert "SECRET_PASSWORD" in tests["masked"].message
    assert not any(step.name == "Call Tool" and step.passed for step in tests["masked"].body.filter(keywords=True))


def test_the_same_call_with_another_answer_gets_another_secret(tmp_path):
    def session(wrong, right):
        return [
            call("login", {"authorization": wrong}, data({"ok": False})),
            call("login", {"authorization": right}, data({"ok": True})),
            call("sync", {"authorization": right}, "done"),
            call("login", {"authorization": wrong}, data({"ok": False})),
        ]

    given = {"SECRET_AUTHORIZATION": "Wr0ng-one", "SECRET_AUTHORIZATION_2": "R1ght-one"}
    add_suite(tmp_path, "two", session("<secret>", "<secret>"), session(*given.values()))
    run, tests = run_all(tmp_path, env=given)
    assert tests["two"].passed, run.console


def test_a_sampling_reply_gains_no_stop_reason():
    reply = {"role": "assistant", "model": "m", "content": {"type": "text", "text": "hi"}}
    rows = rows_from([call("ask", {}, "ok", steps=[{"ask": "sampling/createMessage", "reply": reply}])])
    fields = json.loads(re.search("result=(.*})", rows)[1])
    assert sampling_answer(None, "scripted", fields, decline=False).reply == {"result": reply}
