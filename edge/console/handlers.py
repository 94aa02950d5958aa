"""The console's addresses. Whatever may wait runs on another thread than the server's."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from types import TracebackType
from typing import IO, TYPE_CHECKING, Any, TypeVar

import msgspec
from tornado import gen
from tornado.http1connection import HTTP1Connection
from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, RequestHandler, stream_request_body

from edge.console import worker
from edge.console.guard import Need, Refusal
from edge.console.pictures import Kind
from edge.console.readings import READINGS
from edge.errors import EdgeError, InputError
from edge.node.controls import COMMANDS, READING
from edge.node.dispatch import dispatch

if TYPE_CHECKING:
    from edge.console.server import Console

PAGE = Path(__file__).with_name("page")
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Server": "EdgeID",
}
MAX_UPLOAD_BYTES, UPLOAD_S = 256 << 20, 600
MAX_STREAMS, STALLED, QUIET = 16, timedelta(seconds=20), timedelta(seconds=1)
Answer = TypeVar("Answer")


class Handler(RequestHandler):
    need: Need = "owner"

    def initialize(self, console: "Console") -> None:
        self.console = console

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        self.console.guard.admit(self.request, self.need)

    def compute_etag(self) -> None:
        return None

    async def aside(self, work: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            return await asyncio.get_running_loop().run_in_executor(None, work, *arguments)
        except EdgeError as error:
            raise Refusal(400 if isinstance(error, InputError) else 500, str(error)) from error

    def answer(self, message: object) -> None:
        self.set_header("Content-Type", "application/json")
        self.finish(msgspec.json.encode(message))

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        self.answer({"error": error.why if isinstance(error, Refusal) else self._reason})

    def log_exception(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        """Tornado's own would log the address, which may hold a token."""
        if not isinstance(error, HTTPError | StreamClosedError):
            self.console.log.error("the console failed at %s", self.request.path, exc_info=error)


class Page(Handler):
    """Its files hold nothing of the node's. The script finds the token in the browser."""

    need = "nothing"

    def get(self, name: str) -> None:
        path = PAGE / (name or "index.html")
        if not (path.suffix in TYPES and path.is_file()):
            raise HTTPError(404)
        if path.suffix == ".html" and not self.console.guard.holds(self.request, "owner"):
            try:
                self.console.guard.admit(self.request, "owner")
            except Refusal as refusal:
                self.set_status(refusal.status_code)
        self.set_header("Content-Type", f"{TYPES[path.suffix]}; charset=utf-8")
        self.finish(path.read_bytes())


class Api(Handler):
    async def get(self, name: str) -> None:
        if name in COMMANDS and name not in READING:
            raise Refusal(405, "this changes something, so it needs POST")
        given = self.request.query_arguments.keys() - {"token"}
        await self._call(name, {key: self.get_query_argument(key) for key in given})

    async def post(self, name: str) -> None:
        try:
            arguments = msgspec.json.decode(self.request.body or b"{}", type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Refusal(400, f"expected a JSON object: {error}") from error
        await self._call(name, arguments)

    async def _call(self, name: str, arguments: dict[str, Any]) -> None:
        if name not in (*READINGS, *COMMANDS):
            raise HTTPError(404)
        owner = self.console.readings if name in READINGS else self.console.controls
        self.answer(await self.aside(dispatch, owner, name, arguments))


class Export(Handler):
    async def get(self) -> None:
        from edge import archive

        with await self.aside(_scratch, self.console) as file:
            await self.aside(archive.export, self.console.controls.daemon.base, file)
            self.set_header("Content-Type", "application/zip")
            self.set_header("Content-Disposition", 'attachment; filename="edgeid-export.zip"')
            self.set_header("Content-Length", file.seek(0, 2))
            file.seek(0)
            while block := file.read(1 << 18):
                self.write(block)
                await self.flush()


@stream_request_body
class Upload(Handler):
    """The body is the file. None of it is read before the token has been checked."""

    _file: IO[bytes] | None = None

    def prepare(self) -> None:
        super().prepare()
        length = self.request.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length[:20]) > MAX_UPLOAD_BYTES:
            raise Refusal(413, f"an upload is at most {MAX_UPLOAD_BYTES >> 20} MB")
        if self.console.uploading:
            raise Refusal(429, "another upload is under way")
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(MAX_UPLOAD_BYTES)
        self.request.connection.set_body_timeout(UPLOAD_S)
        try:
            self._file = _scratch(self.console)
        except EdgeError as error:
            raise Refusal(507, str(error)) from error
        self.console.uploading, self._full = True, False

    def data_received(self, chunk: bytes) -> None:
        try:
            if self._file:
                self._file.write(chunk)
                self._file.flush()
        except (OSError, ValueError):
            self._full = True

    async def post(self, kind: str) -> None:
        assert self._file
        if self._full:
            raise Refusal(507, "the node's disk is full")
        controls, label = self.console.controls, self.get_query_argument("file", "the file")[:200]
        name, face = (self.get_query_argument(key, "") for key in ("name", "face"))
        # The work goes on if the browser hangs up, which closes the file.
        with os.fdopen(os.dup(self._file.fileno()), "rb") as file:
            job = worker.Job(controls.daemon.base, file.fileno(), label)
            if kind == "upload":
                place = int(face[:4]) if face.isdecimal() else None
                answer = await self.aside(_enrol, self.console, job, name, place)
            elif (answer := await self.aside(worker.run, job)).get("settings"):
                await self.aside(controls.settings, {})
        self.answer(answer)

    def on_finish(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
            self._file, self.console.uploading = None, False

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self.on_finish()


class Stream(Handler):
    need = "viewer"

    async def get(self, kind: Kind, form: str) -> None:
        console = self.console
        if form == "jpg":
            self.set_header("Content-Type", "image/jpeg")
            self.finish(await self.aside(console.pictures.of, kind, *console.board.view))
            return
        if console.streams >= MAX_STREAMS:
            raise Refusal(503, f"{MAX_STREAMS} streams are open, which is the limit")
        self.set_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.write(b"--frame\r\n")
        console.streams += 1
        try:
            while console.guard.holds(self.request, "viewer"):
                view = console.board.view
                data = await self.aside(console.pictures.of, kind, *view)
                self.write(b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data))
                self.write(data + b"\r\n--frame\r\n")
                await gen.with_timeout(STALLED, self.flush(), StreamClosedError)
                if console.board.view is view:
                    await console.framed.wait(QUIET)
        except (StreamClosedError, asyncio.TimeoutError):
            assert isinstance(self.request.connection, HTTP1Connection)
            self.request.connection.close()
        finally:
            console.streams -= 1


class Metrics(Handler):
    need = "viewer"

    def get(self) -> None:
        from edge.console.metrics import exposition

        console = self.console
        self.set_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.finish(exposition(console.board, console.controls.status(), console.events.copy()))


def _scratch(console: "Console") -> IO[bytes]:
    """It has no name, and is on the card, since /tmp may be memory."""
    try:
        return tempfile.TemporaryFile(dir=console.board.config.state_path)
    except OSError as error:
        raise EdgeError(f"{console.board.config.state_dir}: {error.strerror}") from error


def _enrol(console: "Console", job: worker.Job, name: str, face: int | None) -> dict[str, Any]:
    from edge.enrol.desk import Desk, images_in

    person = console.controls.enrollable(name)
    with _scratch(console) as file, Desk(console.board, console.controls.daemon.rig.pack) as desk:
        job.pictures = file.fileno()
        worker.run(job)
        return desk.enrol(person, images_in(file), job.label, "ask" if face is None else face)
