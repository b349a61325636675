from .base import Keywords


class FakeOAuthKeywords(Keywords):
    pass
