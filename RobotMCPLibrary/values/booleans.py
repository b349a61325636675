"""The words that people type for true and false."""

WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_boolean(value: object) -> bool:
    """Raises ValueError for any other word, which Robot's own conversion would take for true."""
    try:
        return WORDS[str(value).strip().lower()]
    except KeyError:
        raise ValueError("expected True or False") from None
