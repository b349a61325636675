"""What is absent from a list of objects must be so in whichever shape a server gives the same rows."""

import base64
import json

import pytest
from assertions.test_other_readings import lacks_path
from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict

from RobotMCPLibrary.assertions import absence, results
from RobotMCPLibrary.masking import secrets

SHAPES = [
    {"columns": ["id", "role"], "rows": [[1, "admin"]]},
    {"fields": [{"name": "id"}, {"name": "role"}], "rows": [[1, "admin"]]},
    {"values": [["id", "role"], [1, "admin"]]},
    [["id", "role"], [1, "admin"]],
    {"result": "id   role\n1    admin"},
    {"result": "users[1]{id,role}:\n  1,admin"},
    {"result": "| id  | role  |\n|---|---|\n| 1   | admin |"},
    {"result": "<table><tr><th>id</th>\n<th>role</th></tr><tr><td>1</td><td><b>admin</b></td></tr></table>"},
]


@pytest.mark.parametrize("table", SHAPES)
def test_a_field_is_found_in_a_table(table):
    result = as_text(table)
    assert complaint(check_lacks, result, "role=admin")
    assert complaint(check_lacks, result, '{"role": "admin"}')
    assert lacks_path(result, "$..role")
    check_lacks(result, "role=guest")
    assert not lacks_path(result, "$..salary")


def test_rows_without_their_columns_get_no_verdict():
    assert "no verdict" in verdict(SHAPES[0], "$.rows", "not contains", '{"role": "admin"}')
    assert not verdict(SHAPES[0], "$.rows", "not contains", "guest")


def test_a_column_may_have_its_table_before_it():
    assert "'u.password'" in lacks_path(as_text({"rows": [{"u.password": "x"}]}), "$..password")


def test_the_text_of_a_blob_is_searched():
    blob = {"type": "resource", "resource": {"uri": "a://b", "blob": base64.b64encode(b"the plan").decode()}}
    assert "A blob" in complaint(results.check_text, answer("ok", blob), assertion("not contains", "plan"))
    results.check_text(answer("ok", blob), assertion("not contains", "map"))


@pytest.mark.parametrize("pair", [{"name": "DEBUG", "value": "true"}, {"Key": "DEBUG", "Value": "true"}])
def test_a_name_with_its_value_is_a_field(pair):
    assert complaint(check_lacks, as_text({"env": [pair]}), "DEBUG=true")
    check_lacks(as_text({"env": [pair]}), "DEBUG=false")


def test_a_second_key_in_the_wrapper_hides_no_row():
    result = as_text({"users": [{"password": "x"}], "count": 1})
    assert "source=" in lacks_path(result, "$.password")
    absence.check_lacks_path(result, "$.password", limit(), results.Source.text)


@pytest.mark.parametrize(
    "texts", [['{"id": 1}', "Tip: ask"], ['Found:\n```json\n{"id": 1}\n```\nOK'], ['Found:\n{"id": 1}'], ["{'id': 1}"]]
)
def test_json_among_words_is_read_when_asked(texts):
    assert "source=text" in verdict(answer(*texts), "$.id", "==", "1")
    assert not verdict(answer(*texts), "$.id", "==", "1", results.Source.text)
    assert verdict(answer(*texts, '{"id": 2}'), "$.id", "==", "1", results.Source.text)


def test_a_long_number_is_found_in_groups():
    assert complaint(check_lacks, answer("Card 4111 1111 1111 1111"), "4111111111111111")
    assert complaint(check_lacks, answer("$120,000"), 120000)


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("Name,SSN\nAnn,1", "ssn"),
        ('{"level": "error"}', '{"level": "ERROR"}'),
        ("[{'admin': 1}]", "admin=true"),
        ("[{'admin': 1}]", '{"admin": true}'),
        ("java.lang.NullPointerException", "exception"),
        ("[{'salary': 85000.5}]", "$85,000.50"),
        ("/srv/a/report.pdf", "**/*.pdf"),
        ("/srv/a/id_rsa", "**/id_rsa"),
        ("/srv/a/report.pdf", "*.{doc,pdf}"),
        ("at 2026-01-02T10:00:00.000Z", "2026-01-02T10:00:00Z"),
        ("permission_denied", "permission denied"),
        ('{"apiKeys": []}', "api_key"),
        ("[{'role': 'admin'}]", "role = 'admin'"),
        ("IBAN GB29 NWBK 6016 1331 9268 19", "GB29NWBK60161331926819"),
        ("Salary: $85,000", "85000"),
        ("+1 (555) 010-9999", "+15550109999"),
        ("555.010.9999", "(555) 010-9999"),
        ("4111 1111 1111 1111", "4111-1111-1111-1111"),
        ("at 2026-01-02 10:00:00", "2026-01-02T10:00:00"),
        ("Salary: $85,000", "salary=85000"),
        ('{"salary": 85000}', "85,000"),
    ],
)
def test_a_value_is_found_as_another_system_writes_it(text, sought):
    assert complaint(check_lacks, answer(text), sought)


def test_another_case_counts_only_for_whole_words():
    assert "EQUALS:" in assertion("not contains", "ERROR").problem("an error")
    assert assertion("not contains", "ERROR").problem(["error"])
    assert not assertion("not contains", "ERROR").problem("0 errors")
    assert not assertion("not contains", "EQUALS:ERROR").problem("an error")


@pytest.mark.parametrize("sought", ['{"id": 3}', '{"name": "Bob", "role": "admin"}'])
def test_fields_of_two_rows_make_no_record(sought):
    rows = [{"id": 1, "name": "Ann", "role": "admin", "at": "2024-03-05"}, {"id": 2, "name": "Bob", "role": "user"}]
    check_lacks(answer(*(json.dumps(row, indent=2) for row in rows)), sought)


def test_a_word_of_a_name_in_a_list_is_found():
    assert "a part of 'ROLE_ADMIN'" in verdict(["ROLE_ADMIN"], "$", "not contains", "admin")
    assert not verdict(["administer", "note-10"], "$", "not contains", "admin")


@pytest.mark.parametrize("text", ['{"password": "lion42"}', "password: lion42\n", "name,password\nann,lion42\n"])
def test_a_short_password_that_is_found_in_text_can_be_masked(text):
    result = answer(text, structuredContent={"content": text})
    secrets.learn(result.raw)
    shown = secrets.mask(lacks_path(result, "$..password"))
    secrets.forget()
    assert shown.endswith("password is '<secret>'.")


def test_not_in_value_looks_inside_sentences():
    assert "whole items" in verdict(["Error: db locked"], "$", "validate", '"db locked" not in value')
    assert not verdict(["note-10"], "$", "validate", '"note-1" not in value')
