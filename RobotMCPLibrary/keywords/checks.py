from .base import Keywords


class CheckKeywords(Keywords):
    pass
