"""`edgeid console`."""

import socket
import sys
from argparse import Namespace
from contextlib import suppress

import segno

from edge.config import Config
from edge.node import tokens
from edge.status import daemons


def console(arguments: Namespace, config: Config) -> None:
    serving = [status for _, status in daemons(config.state_path) if status.console]
    chosen = next((s for s in serving if s.node == config.node), serving[0] if serving else None)
    host, port = (
        chosen.console if chosen and chosen.console else (config.console_host, config.console_port)
    )
    show_links(host, port, tokens.load(config.state_path, renew=arguments.renew))
    if not chosen:
        print("No daemon serves it yet: use `run --console`, or `console = true`.", file=sys.stderr)


def show_links(host: str, port: int, keys: tokens.Tokens) -> None:
    place = _own_address() if host in ("0.0.0.0", "::") else host
    base = f"http://{f'[{place}]' if ':' in place else place}:{port}"
    print(link := f"{base}/?token={keys.owner}")
    segno.make(link, error="l").terminal(compact=True, border=2)
    print(f"Framed picture, read-only: {base}/stream/framed.mjpg?token={keys.viewer}")
    print(f"Metrics, read-only: {base}/metrics?token={keys.viewer}", flush=True)
    if place.startswith("127.") or place in ("localhost", "::1"):
        print(
            'It is open to this machine only. For a phone, set console_host = "0.0.0.0".',
            flush=True,
        )


def _own_address() -> str:
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # sends nothing: it only asks for the default route
        return str(probe.getsockname()[0])
    return socket.gethostname()
