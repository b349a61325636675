"""An OAuth 2.1 authorization server for tests: behind the fake OAuth server, and for applications to mount."""

from .config import Config
from .grants import Account, Grant
from .server import AuthorizationServer

__all__ = ["Account", "AuthorizationServer", "Config", "Grant"]
