from .base import Keywords


class CoverageKeywords(Keywords):
    pass
