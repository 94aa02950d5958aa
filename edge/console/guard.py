"""Who may ask the console for what."""

import hmac
import ipaddress
import socket
import time
from contextlib import suppress
from typing import Literal

from tornado.httputil import HTTPServerRequest
from tornado.web import HTTPError

from edge import faults
from edge.node import tokens
from edge.node.board import Board

Need = Literal["nothing", "viewer", "owner"]
WRONG_A_WINDOW, WINDOW_S, MAX_CLIENTS = 10, 60.0, 1000
REREAD_S = 1.0


class Refusal(HTTPError):
    def __init__(self, status: int, why: str) -> None:
        super().__init__(status)
        self.why = why


class Guard:
    def __init__(self, board: Board) -> None:
        self._board, self._read_at = board, float("-inf")
        self._tokens = tokens.fresh(board.config.state_path)
        self._wrong: dict[str, tuple[int, float]] = {}
        self.tokens()

    def tokens(self) -> tokens.Tokens:
        """They are read again now and then, since they may have been renewed."""
        if time.monotonic() - self._read_at > REREAD_S:
            self._read_at = time.monotonic()
            with faults.borne("tokens", "the console cannot be opened"):
                self._tokens = tokens.load(self._board.config.state_path)
        return self._tokens

    def admit(self, request: HTTPServerRequest, need: Need) -> None:
        if not self._known(request.host_name):
            raise Refusal(
                403, "this is not the node's name; use its address, or set `console_names`"
            )
        origin = request.headers.get("Origin")
        foreign = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
        if need == "owner" and (foreign or request.headers.get("Sec-Fetch-Site") == "cross-site"):
            raise Refusal(403, "requests from other sites are refused")
        if need == "nothing" or self.holds(request, need):
            return
        if self.holds(request, "viewer"):
            raise Refusal(403, "this token only gives the streams and the metrics")
        if _token(request) and self._count_wrong(str(request.remote_ip)) > WRONG_A_WINDOW:
            raise Refusal(429, "too many wrong tokens; wait a minute")
        raise Refusal(401, "this needs the node's token; `edgeid console` prints the link")

    def holds(self, request: HTTPServerRequest, need: Need) -> bool:
        keys, given = self.tokens(), _token(request)
        allowed = (keys.owner, keys.viewer) if need == "viewer" else (keys.owner,)
        return any(hmac.compare_digest(given, key.encode()) for key in allowed)

    def _known(self, host: str) -> bool:
        """A rebinding page comes under its own name, and never under an address."""
        with suppress(ValueError):
            return bool(ipaddress.ip_address(host.strip("[]")))
        own = socket.gethostname()
        names = (
            "localhost",
            own,
            f"{own}.local",
            self._board.config.console_host,
            *self._board.config.console_names,
        )
        return host.rstrip(".") in map(str.lower, names)

    def _count_wrong(self, client: str) -> int:
        count, since = self._wrong.pop(client, (0, float("-inf")))
        if time.monotonic() - since > WINDOW_S:
            count, since = 0, time.monotonic()
        if len(self._wrong) >= MAX_CLIENTS:
            del self._wrong[next(iter(self._wrong))]
        self._wrong[client] = count + 1, since
        return count + 1


def _token(request: HTTPServerRequest) -> bytes:
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    return request.query_arguments.get("token", [b""])[0]
