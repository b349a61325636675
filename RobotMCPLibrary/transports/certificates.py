"""The private CAs that a connection trusts, and the certificate with which its client proves who it is."""

from dataclasses import dataclass, field

from ..errors import UsageError
from ..runtime.settings import CA_FILE, CLIENT_CERT, CLIENT_KEY, Setting, Settings
from .named_file import NamedFile


@dataclass(frozen=True)
class Authorities:
    """`origin` names the option and its file, for a message. `der` has each certificate in that file."""

    origin: str
    der: tuple[bytes, ...] = field(repr=False)


@dataclass(frozen=True)
class Identity:
    """`origin` names the option and its file, for a message. `pem` has the key, then its chain of certificates."""

    origin: str
    description: str
    pem: bytes = field(repr=False)


@dataclass(frozen=True)
class Certificates:
    """The `authorities` are trusted besides those of the system."""

    authorities: Authorities | None = None
    identity: Identity | None = None

    def __bool__(self) -> bool:
        return bool(self.authorities or self.identity)


NONE = Certificates()


@dataclass(frozen=True)
class CertificateOptions:
    """The paths that a keyword or a command was given. None leaves the choice to the setting, and "" means no file."""

    ca_file: str | None = None
    client_cert: str | None = None
    client_key: str | None = None
    are_flags: bool = False

    def read(self, settings: Settings, inherited: Certificates = NONE) -> Certificates:
        """Reads the files. What was not given comes from `inherited`, and failing that from the settings."""
        authorities = inherited.authorities
        if self.ca_file is not None or not authorities:
            authorities = _authorities_in(self._file(CA_FILE, self.ca_file, settings))
        identity = inherited.identity
        if self.client_cert is not None or self.client_key or not identity:
            certificate = self._file(CLIENT_CERT, self.client_cert, settings)
            # The key in the settings belongs to the certificate in the settings.
            key = self._file(CLIENT_KEY, self.client_key, settings if self.client_cert is None else None)
            identity = _identity_in(certificate, key)
        return Certificates(authorities, identity)

    def _file(self, setting: Setting[str], given: str | None, settings: Settings | None) -> NamedFile | None:
        if given is not None:
            option = "--" + setting.name.replace("_", "-") if self.are_flags else setting.name
            return NamedFile(option, given) if given else None
        path = settings[setting] if settings else ""
        return NamedFile(setting.variable, path) if path else None


def _authorities_in(file: NamedFile | None) -> Authorities | None:
    if not file:
        return None
    from .certificate_files import read_authorities

    return Authorities(str(file), read_authorities(file))


def _identity_in(certificate: NamedFile | None, key: NamedFile | None) -> Identity | None:
    if key and not certificate:
        raise UsageError(f"{key.option} is given without the client certificate that it belongs to.")
    if not certificate:
        return None
    from .certificate_files import read_identity

    description, pem = read_identity(certificate, key)
    return Identity(str(certificate), description, pem)
