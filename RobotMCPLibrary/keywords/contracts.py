from .base import Keywords


class ContractKeywords(Keywords):
    pass
