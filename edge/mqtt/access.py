"""Where the broker is, and how to prove who is who."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from edge.config import Config
from edge.errors import InputError
from edge.urls import BROKER_PORTS, Url

CREDENTIAL = "mqtt-password"
MAX_PASSWORD_BYTES = 4096


@dataclass(frozen=True)
class Access:
    """Two are equal if nothing has changed, in the settings or in the files that they name."""

    url: Url
    password: str | None = field(repr=False)
    files: tuple[bytes, ...] = field(repr=False)
    tls: ssl.SSLContext | None = field(compare=False)

    @classmethod
    def of(cls, config: Config) -> "Access | None":
        if not config.mqtt:
            return None
        url = Url.of_broker(config.mqtt)
        names = [name for name in (config.mqtt_ca, config.mqtt_cert, config.mqtt_key) if name]
        if names and url.scheme != "mqtts":
            raise InputError("mqtt: certificates are set, so the address has to be mqtts://")
        try:
            files = tuple(Path(name).read_bytes() for name in names)
            tls = _context(config) if url.scheme == "mqtts" else None
            return cls(url, url.password or _password(config, url), files, tls)
        except ssl.SSLError as error:
            raise InputError(
                f"{', '.join(names)}: expected PEM certificates, and a key with no passphrase"
            ) from error
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from error

    @property
    def port(self) -> int:
        return self.url.port or BROKER_PORTS[self.url.scheme]


def _context(config: Config) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=config.mqtt_ca)
    # Python 3.13 turns this on, and so refuses the authorities that `openssl req` makes.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if config.mqtt_cert:
        context.load_cert_chain(config.mqtt_cert, config.mqtt_key, password="")
    return context


def _password(config: Config, url: Url) -> str | None:
    if config.mqtt_password_file and not url.user:
        raise InputError("mqtt_password_file: name the user too, as in mqtt://USER@HOST")
    credential = Path(os.environ.get("CREDENTIALS_DIRECTORY", os.devnull), CREDENTIAL)
    if not (config.mqtt_password_file or credential.is_file()):
        return url.password
    path = Path(config.mqtt_password_file or credential)
    with path.open("rb") as file:
        data = file.read(MAX_PASSWORD_BYTES)
    try:
        return data.decode("utf-8-sig").strip("\r\n") or url.password
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
