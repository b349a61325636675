from .base import Keywords


class CleanupKeywords(Keywords):
    pass
