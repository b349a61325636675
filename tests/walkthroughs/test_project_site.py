"""The stand-in's REST side."""

import pytest


@pytest.fixture
def status(site):
    """A new type's path, and its dropdown."""
    path = f"/types/{site.post('/projects/1/types', json={'name': 'Contract'}).json()['id']}"
    site.post(f"{path}/fields", json={"name": "Status", "kind": "dropdown", "options": ["Draft"]})
    return path, site.get(f"{path}/fields").json()["fields"][0]


def test_it_takes_bearer_and_basic_auth_and_nothing_else(site):
    assert site.get("/projects/1/types").status_code == 200
    assert site.get("/projects/1/types", auth=("alice", site.token)).status_code == 200
    assert site.get("/projects/1/types", auth=("alice", "wrong")).status_code == 401
    for header in ("", "Bearer wrong", "Basic a", site.token):
        assert site.get("/projects/1/types", headers={"Authorization": header}).status_code == 401


def test_records_take_only_opaque_ids_and_a_refusal_changes_nothing(site, status):
    path, field = status
    [option] = field["options"]

    def create(values, version=2):
        return site.post(f"{path}/records", json={"name": "Lease", "values": values, "schema_version": version})

    assert create({"Status": option}).status_code == 422
    assert create({field["key"]: "Draft"}).status_code == 422
    assert create({field["key"]: option}, version=1).status_code == 412
    made = create({field["key"]: option}).json()
    assert site.post(f"{path}/records/delete", json={"ids": [made["id"], 1]}).status_code == 404
    assert [record["values"] for record in site.get(f"{path}/records").json()["records"]] == [{field["key"]: option}]


def test_bad_requests_are_refused(site, status):
    path, _ = status
    assert site.post("/projects/1/types", content=b"{").status_code == 400
    assert site.post("/projects/1/types", json={"name": 7}).status_code == 422
    assert site.post("/projects/1/types", json={"name": "x" * 2**20}).status_code == 413
    assert site.post(f"{path}/fields", json={"name": "STATUS", "kind": "short_text", "options": []}).status_code == 409
    assert site.get(f"/types/{2**70}").status_code == 404
    assert site.get("/projects/3/types").status_code == 404
