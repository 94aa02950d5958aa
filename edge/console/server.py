"""The console's server. It has a thread of its own, which sleeps while nobody is looking."""

import asyncio
import logging
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from socket import socket

from tornado.httpserver import HTTPServer
from tornado.locks import Condition
from tornado.netutil import bind_sockets
from tornado.web import Application

from edge.capture.frame import Frame
from edge.console import handlers
from edge.console.guard import Guard
from edge.console.pictures import Pictures
from edge.console.readings import Readings
from edge.errors import EdgeError
from edge.node.board import Board
from edge.node.controls import Controls
from edge.pipeline import Result

MAX_BODY_BYTES, MAX_HEADER_BYTES, IDLE_S = 256 << 10, 16 << 10, 30
WORKERS = 4
ROUTES: dict[str, type[handlers.Handler]] = {
    r"/api/(upload|import)": handlers.Upload,
    r"/api/export": handlers.Export,
    r"/api/(\w+)": handlers.Api,
    r"/stream/(live|framed)\.(mjpg|jpg)": handlers.Stream,
    r"/metrics": handlers.Metrics,
    r"/(|[a-z]{1,20}\.[a-z]{1,4})": handlers.Page,
}


class Console:
    log = logging.getLogger(__name__)

    def __init__(self, board: Board, controls: Controls) -> None:
        host, port = board.config.console_host, board.config.console_port
        try:
            sockets = bind_sockets(port, host)
        except (OSError, UnicodeError) as error:
            why = getattr(error, "strerror", error)
            raise EdgeError(
                f"console: cannot listen on {host}:{port}: {why}; try --console-port N"
            ) from error
        self.place: tuple[str, int] = host, sockets[0].getsockname()[1]
        self.board, self.controls = board, controls
        self.guard, self.pictures = Guard(board), Pictures(board)
        self.readings = Readings(controls, self.guard, self.pictures)
        self.events: Counter[str] = Counter()
        self._people = board.people
        self.streams, self.uploading, self.framed = 0, False, Condition()
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(
            target=self._work, args=[sockets], name="console", daemon=True
        )
        self._thread.start()
        self.log.info("the console is on port %d; `edgeid console` prints its link", self.place[1])

    def write(self, frame: Frame | None, result: Result) -> None:
        if self._people is not self.board.people:
            self._people = self.board.people
            self.readings.forget()
        if result.events:
            self.readings.recent.extend(result.events)
            self.events.update(event.type for event in result.events)
        if not frame:
            self.pictures.drop()
        if self.streams:
            self._loop.call_soon_threadsafe(self.framed.notify_all)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(2)

    def _work(self, sockets: list[socket]) -> None:
        self._loop.set_default_executor(ThreadPoolExecutor(WORKERS, "console"))
        self._loop.run_until_complete(self._serve(sockets))

    async def _serve(self, sockets: list[socket]) -> None:
        routes = [(path, handler, {"console": self}) for path, handler in ROUTES.items()]
        server = HTTPServer(
            Application(routes, log_function=lambda _: None),
            max_body_size=MAX_BODY_BYTES,
            max_header_size=MAX_HEADER_BYTES,
            idle_connection_timeout=IDLE_S,
            body_timeout=IDLE_S,
        )
        server.add_sockets(sockets)
        await self._stop.wait()
        server.stop()
        await server.close_all_connections()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await asyncio.sleep(0)
