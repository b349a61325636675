"""The model-labelled corpus. Its remaining errors are listed, so that any new one fails."""

from masking import corpus

# Nothing but the meaning of the text gives these away. None is an OAuth value, or a credential in a header or a URL.
MISSED = {
    "Qm7x+Lp2Zt9/Vc4Rn8Kd0Wy==",
    "h5Tq9Zx2+Lm7Vb0Nc4Rw8Kd/Ye3=",
    "mossyGate4",
    "velvetbadger",
    "w9Lq2Xz6Tb1Vn4Km",
    "Kx9+Lm2Qz7/Tb4Vn0Rc8Wp5Yd",
}
MASKED_BESIDE_A_NAME = {
    "oauth2",
    "/home/ada/project",
    "128",
    "write",
    "DATA-902",
    "NZ",
    "/etc/mcp/account.json",
}
MASKED_ANYWHERE = {"1Kq7Lx2Zm9Tb4Vn8Rc5Wp0Yd"}


def values(entries):
    return {entry["value"] for entry in entries}


def test_secrets_are_masked():
    missed = corpus.missed()
    assert values(missed) == MISSED
    assert {entry["where"] for entry in missed} <= {"result", "stderr"}


def test_look_alikes_are_left_alone():
    assert values(corpus.masked_by_mistake()) == MASKED_BESIDE_A_NAME | MASKED_ANYWHERE
    assert values(corpus.masked_elsewhere()) == MASKED_ANYWHERE
