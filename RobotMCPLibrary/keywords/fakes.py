from .base import Keywords


class FakeKeywords(Keywords):
    pass
