from .base import Keywords


class FakeProgrammingKeywords(Keywords):
    pass
