from .base import Keywords


class OAuthKeywords(Keywords):
    pass
