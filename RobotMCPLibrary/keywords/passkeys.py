from .base import Keywords


class PasskeyKeywords(Keywords):
    pass
