"""Messages that only the fleet can read or make: XChaCha20-Poly1305, bound to their topic."""

import hashlib
from collections import Counter
from typing import TypeVar

import msgspec
from msgspec import Struct
from nacl.exceptions import CryptoError
from nacl.secret import Aead

from edge.fleet.membership import Key

VERSION = 1  # fields may be added without a new one
MAX_BYTES = 1 << 20
Message = TypeVar("Message")


class Newer(Exception):
    """The fleet's own message, in a form that this release cannot read."""


class _Envelope(Struct, array_like=True):
    version: int
    body: msgspec.Raw


class Seal:
    def __init__(self, key: Key) -> None:
        self.prefix, self._secret = key.prefix, key.secret
        self.dropped: Counter[str] = Counter()  # "bad" and "newer"
        self._box = Aead(hashlib.blake2b(b"messages", key=key.secret, digest_size=32).digest())

    def tag(self, *parts: object) -> str:
        """A topic's level that tells outsiders nothing."""
        return hashlib.blake2b(
            msgspec.json.encode(parts), key=self._secret, digest_size=10
        ).hexdigest()

    def close(self, topic: str, message: object, version: int = VERSION) -> bytes:
        return bytes(self._box.encrypt(msgspec.msgpack.encode((version, message)), topic.encode()))

    def open(self, topic: str, payload: bytes, kind: type[Message]) -> Message | None:
        """None if it is empty, or bad. Raises Newer."""
        if not payload:
            return None
        try:
            if len(payload) > MAX_BYTES:
                raise ValueError
            envelope = msgspec.msgpack.decode(
                self._box.decrypt(payload, topic.encode()), type=_Envelope
            )
            if envelope.version <= VERSION:
                return msgspec.msgpack.decode(envelope.body, type=kind)
        except (CryptoError, ValueError, msgspec.DecodeError):
            self.dropped["bad"] += 1
            return None
        self.dropped["newer"] += 1
        raise Newer
