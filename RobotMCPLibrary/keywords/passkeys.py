"""A user's pages and passkeys in the browser."""

from typing import Any

from robot.api import logger

from ..auth.user import User
from ..browser.profile import Profile, profile_of
from ..masking import secrets
from ..values.booleans import parse_boolean
from .argument_types import Switch
from .base import Keywords, keyword, parsed, reveal
from .dotted import dotted
from .oauth import user_of


class PasskeyKeywords(Keywords, tag="OAuth"):
    @keyword("Open Page As")
    def open_page_as(self, user: User, url: str) -> dict[str, Any]:
        """Opens a page with the user's cookies and passkeys, and makes it the one that Browser's keywords act on.

        The page closes with the test or suite. Returns what Browser's `New Page` does. Browser is imported if the
        suite hasn't imported it.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        Alice Opens A Page
            ${fake}=    Start Fake OAuth Server
            ${alice}=    New OAuth User    Alice
            Open Page As    ${alice}    ${fake.issuer}/.well-known/oauth-authorization-server
            Get Text    body    contains    token_endpoint
        ```
        """
        secrets.learn_command([reveal(url, "url")])
        page: dict[str, Any] = self._profile(user).open_page(url)
        return page

    @keyword("Switch To User")
    def switch_to_user(self, user: User) -> None:
        """Makes Browser's keywords act as the user, on the page that they used last, until the test or suite ends.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        Each User Has Pages Of Their Own
            ${alice}=    New OAuth User    Alice
            ${bob}=    New OAuth User    Bob
            Open Page As    ${alice}    data:text/html,<title>Alice's page</title>
            Open Page As    ${bob}    data:text/html,<title>Bob's page</title>
            Switch To User    ${alice}
            Get Title    ==    Alice's page
        ```
        """
        self._profile(user).switch_to()

    @keyword("Get Passkeys")
    def get_passkeys(self, user: User) -> list[dict[str, Any]]:
        """Returns the user's passkeys. Each has `id`, `rp_id`, `user_name` and `sign_count`, but no private key.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        Signing Up Makes A Passkey
            ${fake}=    Start Fake OAuth Server    login=passkey
            ${alice}=    New OAuth User    Alice    login=Sign Up
            Connect To MCP Server    ${fake}    user=${alice}
            ${passkeys}=    Get Passkeys    ${alice}
            Should Be Equal    ${passkeys}[0][rp_id]    localhost

        *** Keywords ***
        Sign Up
            Fill Text    id=name    Alice
            Click    id=create-account
            Click    id=allow
        ```
        """
        passkeys = self._profile(user).passkeys()
        logger.info(f"Passkeys of {user}: {passkeys}")
        return [dotted(passkey) for passkey in passkeys]

    @keyword("Set Passkey Verification")
    def set_passkey_verification(self, user: User, verified: Switch) -> None:
        """Says whether the user passes their authenticator's check of a fingerprint or PIN. By default they do.

        It holds in all their pages, until it is set again or the test or suite ends.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        A Wrong Fingerprint Makes No Account
            ${fake}=    Start Fake OAuth Server    login=passkey
            ${alice}=    New OAuth User    Alice    login=Try To Sign Up
            Set Passkey Verification    ${alice}    False
            Run Keyword And Expect Error    *could not be verified*    Connect To MCP Server    ${fake}    user=${alice}

        *** Keywords ***
        Try To Sign Up
            Fill Text    id=name    Alice
            Click    id=create-account
            Wait For Elements State    id=error
            Fail    No account was made.
        ```
        """
        self._profile(user).set_verified(parsed("verified", verified, parse_boolean))

    def _profile(self, user: object) -> Profile:
        return profile_of(user_of(user), self.settings)
