"""What `Start Fake OAuth Server` returns. It is not in oauth/, since importing that folder loads a web framework."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..errors import Failure, UsageError
from ..masking import secrets
from ..values.json_values import Json
from .fake.handle import FakeHandle

if TYPE_CHECKING:
    from .oauth import AuthorizationServer, Grant


@dataclass(eq=False, kw_only=True)
class OAuthFakeHandle(FakeHandle):
    issuer: str
    server: "AuthorizationServer" = field(repr=False)

    def describe_grants(self, user: str | None = None) -> list[Json]:
        refreshes = self.server.grants.refreshes
        return [grant.describe() | {"refreshes": refreshes[grant.id]} for grant in self._grants_of(user)]

    def revoke_grants(self, user: str | None = None) -> None:
        """Fails if there is none to revoke."""
        chosen = self._grants_of(user)
        if not chosen:
            names = dict.fromkeys(grant.account.name for grant in self.server.grants)
            others = secrets.quote(", ".join(names)) or "nobody"
            raise Failure(f"Fake '{self}' has no such grant to revoke. It has grants of {others}.")
        for grant in chosen:
            self.server.grants.revoke(grant)

    def _grants_of(self, user: str | None) -> list["Grant"]:
        from .oauth.authorize import DEFAULT_ACCOUNT

        grants = self.server.grants
        if user is None:
            return list(grants)
        # Without this, a check that Alice has no grants left would pass, whatever she has as the default account.
        default_was_used = self.server.config.login == "auto" and DEFAULT_ACCOUNT in grants.account_names
        if default_was_used and user not in grants.account_names:
            raise UsageError(
                f"Fake '{self}' has had no login as '{secrets.quote(user)}'. With login=auto everyone is "
                f"""'{DEFAULT_ACCOUNT}', unless New OAuth User has parameters={{"login_hint": "a name"}}."""
            )
        return [grant for grant in grants if grant.account.name == user]
