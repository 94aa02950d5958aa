import json
import urllib.error
import urllib.request

import pytest

from edge.node import tokens
from tests.commands import daemon, free_port, listening, settings_file, wait_for


class Node:
    """The installed daemon, with its console."""

    def __init__(self, folder, source):
        self.port, self.events = free_port(), folder / "events.jsonl"
        self.url, self.tokens = f"http://127.0.0.1:{self.port}", tokens.load(folder / "state")
        self.link = f"{self.url}/?token={self.tokens.owner}"
        values = {"console": True, "console_port": self.port, "events": str(self.events)}
        settings_file(folder, source=source, node="hall", **values)
        self.start()

    def start(self):
        self._daemon = daemon()
        self.process = self._daemon.__enter__()
        wait_for(lambda: listening(self.port))

    def kill(self):
        self._daemon.__exit__(None, None, None)

    def ask(self, path, body=None, token="owner", **headers):
        """The status and the body."""
        if token:
            headers["Authorization"] = f"Bearer {getattr(self.tokens, token, token)}"
        request = urllib.request.Request(f"{self.url}/{path}", body, headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=60
            ) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def call(self, command, **arguments):
        status, body = self.ask(f"api/{command}", json.dumps(arguments).encode())
        assert status == 200, body
        return json.loads(body)

    def names(self):
        return [track["name"] for track in self.call("live")["tracks"]]


@pytest.fixture
def node(camera, tmp_path):
    node = Node(tmp_path, camera.url)
    yield node
    node.kill()
