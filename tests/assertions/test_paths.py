import pytest
from assertions.verdicts import as_text, complaint, limit

from RobotMCPLibrary.assertions import absence
from RobotMCPLibrary.assertions.paths import select
from RobotMCPLibrary.assertions.time_limit import TimeLimit

USERS = {"me": 1, "users": [{"id": 1, "api_key": "k", "roles": [{"name": "dev"}]}, {"id": 2, "roles": []}]}


@pytest.mark.parametrize(
    ("data", "path", "found"),
    [
        ({"a": {"in": 1}}, "$..in", [1]),
        ({"a": {"true": 1, "and": 2}}, "$..and", [2]),
        ({"a": "text"}, "$.a[0:2]", []),
        ({"a": "text", "b": [1, 2]}, "$..[0:1]", [1]),
        ([{"a": "text"}], "$[?@.a[0:1]]", []),
        ({"0": "zero"}, "$[0]", []),
        (["ab", "abc", "a\r", "ab\n"], "$[?match(@, 'a.')]", ["ab"]),
        (["a.", "ab"], "$[?match(@, 'a[.]')]", ["a."]),
        (["é", "1"], r"$[?match(@, '\\p{L}')]", ["é"]),
        (["xaby", "ba"], "$[?search(@, 'ab')]", ["xaby"]),
        (["AB", "abc"], "$[?@ =~ /ab/i]", ["AB"]),
        ({"content-type": "a"}, "$.content-type", ["a"]),
        ('{"a": 1}', "$.a", []),
        (USERS, "$.users[?@.id == $.me].id", [1]),
    ],
)
def test_what_a_path_matches(data, path, found):
    assert select(data, path, limit()).values == found


def test_a_search_goes_as_deep_as_a_result_can():
    data = {"id": 1}
    for _ in range(198):
        data = [data]
    assert select(data, "$..id", limit()).values == [1]


@pytest.mark.parametrize(
    "path", ["", "$.[", "$.me | $.users", "^[0]", "$.users[?@.id =~ /(/]", "$.users[?@.roles[?@.name == $.me]]"]
)
def test_a_path_that_cannot_be_followed_is_refused(path):
    assert "is not a valid JSONPath" in complaint(select, USERS, path, limit())


def test_a_broken_pattern_in_a_filter_is_refused():
    assert "not a valid regular expression" in complaint(select, ["a"], "$[?match(@, '(')]", limit())


@pytest.mark.parametrize("path", ["$..*..*..*..*..*..*..*", "$[?count(@..[?@..[?@..[?@..[?@..*]]]]) > 0]"])
def test_a_path_that_explodes_ends_at_the_timeout(path):
    data = []
    for _ in range(150):
        data = [data]
    assert "within the timeout of 0.1 s" in complaint(select, data, path, TimeLimit(0.1))


@pytest.mark.parametrize(
    "path",
    [
        "$.password",
        "$..password",
        "$.users[2]",
        "$.users[*].password",
        "$.users[?@.id == 3]",
        "$.users[?@.id == 3].roles",
        "$.users[?@.password]",
        "$.users[1].roles[*]",
        "$.users[1].roles[*].name",
        "$.users[1].roles[?@.name == 'dev']",
        "$.users[?@.roles[?@.name == 'admin']]",
    ],
)
def test_a_path_is_absent(path):
    absence.check_lacks_path(as_text(USERS), path, limit())


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("$.me", "but $.me is 1"),
        ("$..name", "but $.users[0].roles[0].name is 'dev'"),
        ("$.usres[*].password", "may be misspelt. There is no ['usres'] in $"),
        ("$.usres[*]", "may be misspelt"),
        ("$.usres..password", "may be misspelt"),
        ("$.users.password", "may be misspelt"),
        ("$.users[5].password", "may be misspelt"),
        ("$.me.password", "may be misspelt"),
        ("$.users[*].profile.password", "may be misspelt"),
        ("$.users[*].apiKey", "but there is 'api_key'"),
        ("$.users[?@.di == 1]", "no item has ['di']"),
        ("$..[?@.di == 1]", "no item has ['di']"),
        ("$.users[?@.id == $.em]", "no item has ['em']"),
        ("$.users[?@.rolse[0]]", "no item has ['rolse']"),
        ("$.users[?@.roles[?@.nmae == 'dev']]", "no item has ['nmae']"),
        ("$.users[?match(@.key, 'k')]", "no item has ['key']"),
        ("$.users[?@.id == '1']", "can't compare integer 1 with string '1'"),
        ("$.users[?@.roles == 'dev']", "can't compare array"),
        ("$.users[?match(@.id, '1')]", "can't compare integer 1"),
    ],
)
def test_a_path_is_not_known_to_be_absent(path, message):
    assert message in complaint(absence.check_lacks_path, as_text(USERS), path, limit())


def test_null_is_there():
    assert "is null" in complaint(absence.check_lacks_path, as_text({"a": None}), "$.a", limit())


def test_one_page_does_not_show_that_an_item_is_absent():
    page = as_text({"ids": [1], "nextCursor": "b"})
    assert "more pages" in complaint(absence.check_lacks_path, page, "$.ids[?@ == 2]", limit())
