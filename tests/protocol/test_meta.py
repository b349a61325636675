from RobotMCPLibrary.protocol import meta


def test_each_era_gets_its_own_spelling_of_the_usual_offers():
    declared = dict.fromkeys(["elicitation", "roots", "tasks"])
    assert meta.capabilities_for(declared, "2025-06-18") == {"elicitation": {}, "roots": {"listChanged": True}}
    assert meta.capabilities_for(declared, "2026-07-28") == {
        "elicitation": {"form": {}, "url": {}},
        "roots": {},
        "extensions": {"io.modelcontextprotocol/tasks": {}},
    }


def test_an_exact_offer_is_sent_as_it_is():
    declared = {"sampling": {"tools": {}}, "extensions": {"com.example/x": {}}, "tasks": None}
    assert meta.capabilities_for(declared, "2026-07-28") == {
        "sampling": {"tools": {}},
        "extensions": {"com.example/x": {}, "io.modelcontextprotocol/tasks": {}},
    }


def test_the_form_of_a_key():
    sound = ["", "a", "ui/resourceUri", "com.example-1.x/my_name.2", "a/", meta.RELATED_TASK]
    broken = ["_a", "a-", "a b", "1a/b", "a-/b", "a..b/c", "a/b/c", "/a", "a_b/c", "é", "a\n"]
    assert [key for key in sound + broken if meta.VALID_KEY.fullmatch(key)] == sound
