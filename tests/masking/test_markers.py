import random

import pytest

from RobotMCPLibrary.masking import credentials, markers

PADDING = "lorem ips " * 3000


@pytest.mark.parametrize("form", [str, str.encode])
def test_a_long_text_holds_the_same_markers_as_python_finds(form):
    chance = random.Random(1)
    text = form(PADDING + "".join(chance.choices("ab_é\n", k=40)))
    asked = [form("".join(chance.choices("ab_é\nZ", k=chance.randint(1, 4)))) for _ in range(500)]
    present = markers.of(text)
    assert [marker for marker in asked if marker in present] == [marker for marker in asked if marker in text]
    assert {marker in text for marker in asked} == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY=Zq81hTx0pLm4",
        "**password**: Zq81hTx0pLm4",
        "AUTHORIZATION: token Zq81hTx0pLm4",
        "name: DB_PASSWORD\nvalue: Zq81hTx0pLm4",
        "user,password\nbob,Zq81hTx0pLm4",
        "USER  TOKEN\nbob   Zq81hTx0pLm4",
        "passwords:\n  - Zq81hTx0pLm4",
        "CREATE USER bob IDENTIFIED BY 'Zq81hTx0pLm4'",
    ],
)
@pytest.mark.parametrize("place", ["{text}", "{padding}\n\n{text}", "{text}\n\n{padding}"])
def test_a_credential_is_found_at_either_end_of_a_long_text(text, place):
    found = credentials.in_data(place.format(text=text, padding=PADDING))
    assert "Zq81hTx0pLm4" in {credential.value for credential in found}
