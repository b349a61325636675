"""How a reply is cut up for a stream."""

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.servers.model.api import pieces


def test_no_cut_falls_inside_a_secret():
    secrets.add("Zq8xLm2Pv9Rt4Wn7")
    cut = pieces("The key is Zq8xLm2Pv9Rt4Wn7, as you asked.")
    assert "".join(cut) == "The key is Zq8xLm2Pv9Rt4Wn7, as you asked."
    assert len(cut) > 3
    assert any("Zq8xLm2Pv9Rt4Wn7" in piece for piece in cut)
