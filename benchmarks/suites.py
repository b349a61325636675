"""Pieces of suite text that workloads share."""


def test(name: str, *steps: str) -> str:
    return "\n    ".join([name, *steps]) + "\n"


def repeated(count: int, *steps: str) -> list[str]:
    """Returns the steps in a loop over ${n}, unless they run once."""
    return [f"FOR    ${{n}}    IN RANGE    {count}", *steps, "END"] if count > 1 else list(steps)


def peer_check(call: str, text: str) -> list[str]:
    return [
        f"${{result}}=    Call Tool    {call}",
        "Tool Result Should Not Be Error    ${result}",
        f"Tool Result Should Contain Text    ${{result}}    {text}",
    ]


def our_check(call: str, text: str) -> list[str]:
    return [f"Call Tool    {call}", f"Get Result Text    contains    {text}"]
