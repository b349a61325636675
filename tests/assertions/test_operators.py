"""Each row is a result, a path, an operator and an expected value. A row that fails also has a part of its message."""

from datetime import UTC, datetime

import pytest
from assertions.verdicts import verdict

NOTE = {"note": {"id": "n7"}}
FATAL = {"rows": [{"id": 1, "msg": "FATAL error in db"}]}
USERS = {"users": [{"id": 1, "name": "bob", "roles": ["admin", "dev"]}]}
ROLES = {"users": [{"roles": ["admin"]}, {"roles": None}]}
NO_TAGS = {"rows": [{"id": 1, "tags": []}]}
TAGS = {"rows": [{"id": 1, "tags": ["a", "b"]}, {"id": 2, "tags": []}]}
UNEVEN = {"rows": [{"state": "ok"}, {"error": "boom"}]}
TYPED = {"id": "7", "ok": False, "n": 7, "none": None}
ONLY = "$.rows[?@.id==1]"

FAILING = [
    (NOTE, "$.note", "not contains", "n7", "It is at .id."),
    (NOTE, "$", "not contains", "n7", "It is at .note.id."),
    (NOTE, "$", "not contains", "id", "should not contain"),
    (NOTE, "$", "not contains", '"id": "n7"', "should not contain"),
    (NOTE, "$", "not contains", '"id":"n7"', "should not contain"),
    (NOTE, "$.note", "contains", "id", "may mean a key or a value"),
    (NOTE, "$.note", "contains", "{}", "may mean a key or a value"),
    (NOTE, "$.note", "contains", '{"id": "n8"}', "should contain"),
    (FATAL, f"{ONLY}.msg", "not contains", "FATAL", "That is the match at $.rows[0].msg"),
    (FATAL, "$.rows[*].msg", "not contains", "FATAL", "use !="),
    (FATAL, "$..msg", "not contains", "FATAL", "should not contain"),
    (FATAL, "$.rows", "not contains", "FATAL", "It is at [0].msg."),
    (FATAL, "$.rows[*].msg", "contains", "FATAL", "compares whole items"),
    (FATAL, f"{ONLY}.msg", "validate", "'FATAL' not in value", "but not for that match"),
    (["FATAL error"], "$", "not contains", "FATAL", "should not contain"),
    (["发生致命错误"], "$", "not contains", "致命", "should not contain"),
    (USERS, "$.users", "not contains", '{"name": "bob"}', "should not contain"),
    (USERS, "$.users", "not contains", {"id": "1"}, "should not contain"),
    (USERS, "$.users", "not contains", {"roles": ["dev"]}, "should not contain"),
    (USERS, "$.users", "not contains", {"roles": "dev"}, "should not contain"),
    (USERS, "$.users", "not contains", [{"name": "eve"}, {"name": "bob"}], "should not contain"),
    (USERS, "$.users", "not contains", '{"name": "eve"', "Argument assertion_expected"),
    (USERS, "$.users", "not contains", "{name: eve}", "Argument assertion_expected"),
    (USERS, "$.users[0].roles", "not contains", '["root", "dev"]', "should not contain"),
    (ROLES, "$.users[*].roles", "not contains", "admin", "That is the match at $.users[0].roles"),
    ({"card": {"number": 4111111111111111}}, "$", "not contains", "4111", "should not contain"),
    ({"body": '{"name": "Zo\\u00eb"}'}, "$.body", "not contains", "Zoë", "should not contain"),
    ({"body": '{"a":1,"b":2}'}, "$.body", "not contains", '{"b": 2}', "should not contain"),
    (NO_TAGS, f"{ONLY}.tags", "!=", "[]", "should not be []"),
    (NO_TAGS, f"{ONLY}.tags", "validate", "len(value) > 0", "`matches[0]` for the match"),
    (NO_TAGS, "$..tags", "validate", "len(value) > 0", "`matches[0]` for the match"),
    (TAGS, f"{ONLY}.tags", "==", '["a", "b"]', 'so expect [["a", "b"]]'),
    (TAGS, "$.rows[*].tags", "!=", [], "$.rows[1].tags"),
    (TAGS, "$.rows[*].id", "!=", "2", "$.rows[1].id"),
    (TAGS, "$.rows[*].id", "!=", "[1, 2]", "should not be"),
    (TAGS, "$.rows[*].id", "==", "1", "$.rows[1].id"),
    (TAGS, "$.rows[*].id", "<", "2", "$.rows[1].id"),
    (UNEVEN, "$.rows[*].state", "==", "ok", "There is no ['state'] in $.rows[1]"),
    (UNEVEN, "$.rows[*].state", "==", '["ok"]', "There is no ['state'] in $.rows[1]"),
    (UNEVEN, "$.rows[*].state", "not contains", "failed", "gets no verdict"),
    (UNEVEN, "$.rows[*]..state", "==", "ok", "gets no verdict"),
    (UNEVEN, "$.rows[*].state", "validate", "all(one == 'ok' for one in value)", "gets no verdict"),
    ({"users": [{"roles": ["a"]}, {"roles": "admin"}]}, "$.users[*].roles[*]", "not contains", "admin", "no verdict"),
    ({"notes": []}, "$.ntoes[*].id", "not contains", "n7", "matches nothing"),
    ({"notes": None}, "$.notes[*].id", "not contains", "n7", "matches nothing"),
    ({"notes": [{"id": "n7"}]}, "$.notes[*].di", "not contains", "n7", "matches nothing"),
    ({"notes": []}, "$.notes[*].id", "==", "n7", "matches nothing"),
    ({"notes": []}, "$.notes[*].id", "!=", "[]", "should not be []"),
    ({"notes": []}, "$.notes[*].id", "validate", "all(value)", "matches nothing"),
    (TAGS, "$.rows[?@.id==9].tags", "not contains", "a", "Result Should Not Have"),
    (TAGS, "$.rows[?@.id==9].tags", "==", "[]", "matches nothing"),
    ([{"n": 500, "ok": True}, {"n": "900", "ok": False}], "$[?@.n > 100].ok", "==", "true", "filter can't compare"),
    (TYPED, "$.id", "!=", 7, "can't compare string '7' with integer 7"),
    (TYPED, "$.id", "!=", 8, "can't compare"),
    (TYPED, "$.ok", "!=", "flase", "can't compare boolean false with string 'flase'"),
    (TYPED, "$.ok", "!=", "0", "can't compare"),
    (TYPED, "$.ok", "==", "0", "(boolean)"),
    (TYPED, "$.n", "!=", "[8]", "can't compare"),
    (TYPED, "$.id", "!=", "7.0", "differ only in spelling"),
    (TYPED, "$.none", "!=", "None", "should not be"),
    (TYPED, "$.none", "contains", "x", "can't compare"),
    (TYPED, "$.n", "not contains", "3", "can't compare"),
    ({"a": {"id": "7"}}, "$.a", "!=", '{"id": 7}', "differ only in spelling"),
    ([True], "$", "not contains", "flase", "can't compare"),
    ([True], "$[*]", "not contains", "flase", "can't compare"),
    (["7"], "$", "not contains", 7, "should not contain"),
    ([1, 2], "$", "not contains", True, "can't compare"),
    (["7"], "$", "contains", 7, "should contain"),
    ("$100.00", "$", "<", "$20.00", "Only numbers have an order"),
    ("900 ms", "$", ">", "1000 ms", "Only numbers have an order"),
    ("1.9.0", "$", ">=", "1.10.0", "Only numbers have an order"),
    ("2026-01-01T12:00:00+05:00", "$", ">", "2026-01-01T08:00:00Z", "should be greater"),
    ("2026-01-01T12:00:00+05:00", "$", ">", "2026-01-01T08:00:00", "both have a zone"),
    ("2026-01-01T12:00:00", "$", ">", "2026-01-01", "gets no verdict"),
    (None, "$", "<", "1", "is no number"),
    ({"n": [1]}, "$.n", "validate", '"len(value) == 2"', "gives str"),
    ({"n": [1]}, "$.n", "validate", "(one > 5 for one in value)", "gives generator"),
    ({"n": [1]}, "$.n", "validate", "[one > 5 for one in value]", "gives list"),
    ({"n": [1]}, "$.n", "validate", "len(value), 2", "gives tuple"),
    ({"n": [1]}, "$.n", "validate", "True", "takes an expression about"),
    ({"n": [1]}, "$.n", "validate", True, "takes an expression about"),
    ("a\n", "$", "ends", "a", "should end with"),
    ("a", "$", "matches", "(", "not a valid regular expression"),
    ("a", "$", "starts", "", "same outcome for any value"),
    ({"ids": ["a"], "nextCursor": "2"}, "$.ids", "not contains", "b", "$.nextCursor suggests"),
    ({"ids": ["a"], "hasMore": True}, "$.ids[*]", "!=", "b", "$.hasMore suggests"),
    ({"ids": [], "total_pages": 3}, "$.ids[*]", "not contains", "b", "Collect Tool Pages"),
]

PASSING = [
    ({"notes": []}, "$.notes[*].id", "not contains", "n7"),
    ({"notes": []}, "$.notes[*].id", "!=", "n7"),
    ({"notes": []}, "$.notes", "not contains", {"id": "n7"}),
    ({"note": None}, "$.note", "not contains", "n7"),
    ({"ids": ["note-10"]}, "$.ids", "not contains", "note-1"),
    ({"ids": ["note-10"]}, "$.ids[*]", "!=", "note-1"),
    ({"ids": [10]}, "$.ids", "not contains", "1"),
    ({"ids": [10]}, "$.ids[*]", "not contains", "1"),
    (["[INFO] up"], "$", "not contains", "[ERROR]"),
    (NOTE, "$", "not contains", "n8"),
    (NOTE, "$.note.*", "contains", "n7"),
    (NOTE, "$.note", "contains", '{"id": "n7"}'),
    (USERS, "$.users", "not contains", '{"name": "bob", "id": 2}'),
    (ROLES, "$.users[*].roles", "not contains", "root"),
    (FATAL, f"{ONLY}.msg", "matches", "FATAL"),
    (FATAL, f"{ONLY}.msg", "==", "FATAL error in db"),
    (FATAL, f"{ONLY}.msg", "==", '["FATAL error in db"]'),
    (FATAL, "$.rows[*].msg", "validate", "len(value) == 1"),
    (TAGS, f"{ONLY}.tags", "!=", "[]"),
    (TAGS, f"{ONLY}.tags", "==", '[["a", "b"]]'),
    (TAGS, f"{ONLY}.tags", "validate", "len(value) > 0"),
    (TAGS, f"{ONLY}.tags", "validate", "len(matches) == 1 and len(matches[0]) == 2"),
    (TAGS, f"{ONLY}.id", "validate", "len(value) == 1"),
    (TAGS, "$.rows[*].tags[*]", "==", '["a", "b"]'),
    (TAGS, "$.rows[*].id", ">", "0"),
    (UNEVEN, "$.rows[*].state", "contains", "ok"),
    (UNEVEN, "$.rows[?@.state].state", "==", "ok"),
    (TYPED, "$.id", "!=", "8"),
    (TYPED, "$.id", "!=", None),
    (TYPED, "$.none", "!=", "7"),
    (TYPED, "$.n", "!=", "null"),
    (TYPED, "$.n", "==", "7.0"),
    (TYPED, "$.ok", "!=", "True"),
    (TYPED, "$.id", "<", "10"),
    ("2026-01-01T12:00:00+05:00", "$", "<", "2026-01-01T08:00:00Z"),
    ("2026-01-01T12:00:00Z", "$", "<", datetime(2026, 1, 1, 13, tzinfo=UTC)),
    ("2026-01-01T12:00:00Z", "$", ">", "2020-01-01"),
    ("2026-01-02", "$", ">", "2026-01-01"),
    ({"ids": ["a"], "nextCursor": None}, "$.ids", "not contains", "b"),
    ({"ids": ["a"], "nextCursor": "2"}, "$.ids", "contains", "a"),
    ({"ids": ["a"], "nextCursor": "2"}, "$.nextCursor", "!=", "1"),
    ({"queue": ["a"], "next": "a", "total": 36}, "$.queue", "not contains", "b"),
]


@pytest.mark.parametrize(("data", "path", "operator", "expected", "message"), FAILING)
def test_it_fails(data, path, operator, expected, message):
    assert message in (verdict(data, path, operator, expected) or "it passed")


@pytest.mark.parametrize(("data", "path", "operator", "expected"), PASSING)
def test_it_passes(data, path, operator, expected):
    assert verdict(data, path, operator, expected) is None
