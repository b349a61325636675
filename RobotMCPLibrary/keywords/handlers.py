from .base import Keywords


class HandlerKeywords(Keywords):
    pass
