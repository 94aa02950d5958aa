"""Addresses of cameras and brokers, as people type them: a password needs no escaping."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from edge.errors import InputError

BROKER_PORTS = {"mqtt": 1883, "mqtts": 8883}
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]*)://(?:(?P<login>.*)@)?(?P<rest>[^@]*)", re.I | re.S)


@dataclass(frozen=True)
class Url:
    """Printing one shows neither the login nor the path, where some cameras want the password."""

    scheme: str
    host: str
    port: int | None
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)
    rest: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, role: str, schemes: tuple[str, ...]) -> "Url":
        match = _URL.fullmatch(text.strip())
        try:
            if not match or match["scheme"].lower() not in schemes:
                raise ValueError
            parts = urlsplit(f"//{match['rest']}")
            host, port = parts.hostname, parts.port
            if not host or port == 0 or not host.encode("idna"):
                raise ValueError
        except ValueError:
            forms = " or ".join(f"{scheme}://" for scheme in schemes)
            raise InputError(f"{role}: expected {forms} and [USER:PASSWORD@]HOST[:PORT]") from None
        user, colon, password = (match["login"] or "").partition(":")
        login = (unquote(user) or None, unquote(password) if colon else None)
        return cls(match["scheme"].lower(), host, port, *login, match["rest"])

    @classmethod
    def of_broker(cls, text: str) -> "Url":
        return cls.parse(text, "mqtt", tuple(BROKER_PORTS))

    def with_secrets(self) -> str:
        parts = (self.user or "", self.password)
        login = ":".join(quote(part, safe="") for part in parts if part is not None)
        return f"{self.scheme}://{login}{'@' * bool(login)}{self.rest}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}" + (f":{self.port}" if self.port else "")
