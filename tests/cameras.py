"""A network camera on loopback: MJPEG over HTTP, behind a password."""

import base64
import itertools
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from edge.demo import scene
from tests.commands import listening, running, wait_for
from tests.stories import ADA

PASSWORD = "s3cr3t@:/#?&!"


class Camera:
    """Ada paces to and fro for as long as `working` is set. Otherwise the connection hangs."""

    def __init__(self, portrait=ADA):
        walk = scene.Walk(portrait, 0, 2, 0.3 + 0.5j, 0.6 + 0.5j, (14, 14))
        pictures = [cv2.imencode(".jpg", p)[1] for p in scene.pictures([walk], 2, (320, 240), 15)]
        working = self.working = threading.Event()
        viewers = self.viewers = set()
        login = "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                allowed = self.headers["Authorization"] == login
                self.send_response(200 if allowed else 401)
                self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                for jpeg in itertools.cycle(pictures + pictures[::-1]) if allowed else ():
                    working.wait()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg.tobytes() + b"\r\n")
                    time.sleep(1 / 15)

            def handle(self):
                viewers.add(self)
                try:
                    super().handle()
                finally:
                    viewers.remove(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # viewers hang up
        self.url = f"http://admin:{PASSWORD}@127.0.0.1:{self._server.server_port}/video"
        working.set()
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@contextmanager
def rtsp_server(port, folder):
    """MediaMTX, on loopback."""
    settings = folder / "mediamtx.yml"
    settings.write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\npaths: {{all_others: }}\n"
        "rtmp: false\nhls: false\nwebrtc: false\nsrt: false\n"
    )
    with running("mediamtx", settings, stdout=subprocess.DEVNULL, cwd=folder):
        wait_for(lambda: listening(port))
        yield
