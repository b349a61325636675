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
