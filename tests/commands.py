"""Running the installed command."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
from jsonschema import Draft202012Validator

BIN = Path(sys.executable).parent
SCHEMA = json.loads((Path(__file__).parents[1] / "docs/event.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)


def edgeid(*arguments, **options):
    command = [BIN / "edgeid", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=180, **options)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def daemon(*arguments):
    return running(BIN / "edgeid", "run", *arguments, stderr=subprocess.PIPE)


def told(*command):
    """What a command prints as JSON, or None if it fails."""
    done = edgeid(*command, "--json")
    return json.loads(done.stdout) if done.returncode == 0 else None


def settings_file(folder, **values):
    path = folder / "settings" / "edgeid.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(msgspec.toml.encode(values))
    return path


def events_in(text):
    """Every event that a test reads is checked against the published schema."""
    events = [json.loads(line) for line in text.splitlines()]
    for event in events:
        if "schema" in event:
            VALIDATOR.validate(event)
    return events


def logged(path, kind):
    """The events of one type in a file that may still be growing."""
    text = path.read_text("utf-8") if path.exists() else ""
    return [event for event in events_in(text[: text.rfind("\n") + 1]) if event["type"] == kind]


def wait_for(condition, timeout_s=40):
    deadline = time.monotonic() + timeout_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
