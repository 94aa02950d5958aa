"""What a running daemon can be asked. The command line, the console and MQTT all come here."""

import dataclasses
import io
import threading
from typing import TYPE_CHECKING

from msgspec.structs import replace

from edge import people as household
from edge.errors import EdgeError, InputError
from edge.node.dispatch import Json, dispatch
from edge.node.privacy import Hold
from edge.publish.stills import inline, thumbnail
from edge.recognize.gallery import Gallery, Person
from edge.status import Status
from edge.urls import Url

if TYPE_CHECKING:
    from edge.daemon import Daemon
    from edge.enrol.sitting import Sitting

READING = ("status", "people", "views", "strangers", "fleet")
COMMANDS = (
    *(*READING, "privacy", "framing", "occupancy", "settings", "broker"),
    *("delete_view", "rename", "forget", "wrong", "enroll", "enrolment", "enroll_stranger"),
)
CHANGEABLE = (
    "lines",
    "zones",
    "masks",
    "framing",
    "mqtt",
    "rotate",
    "mirror",
    "recognition",
    "keep_strangers",
)
GUARDED = ("enroll", "forget", "export")  # over MQTT, only with `remote_commands`
EXPORT_PART_BYTES, MAX_EXPORT_PARTS = 1 << 20, 64


class Controls:
    """Its methods may be called from any thread but the pipeline's."""

    def __init__(self, daemon: "Daemon") -> None:
        self.daemon, self._board = daemon, daemon.board
        self._sitting: Sitting | None = None
        self._seat = threading.Lock()

    def call(self, name: str, arguments: Json) -> object:
        if name not in COMMANDS:
            raise InputError(f"there is no command called {name[:40]!r}")
        return dispatch(self, name, arguments)

    def obey(self, name: str, text: str) -> Json:
        """A command from MQTT. Raises ValueError as well."""
        if name in GUARDED and not self._board.config.remote_commands:
            raise InputError(f"{name} is refused over MQTT, unless `remote_commands = true` is set")
        if name == "framing":
            self.daemon.rig.framer.choose(text)
            return {}
        if not self._board.live:
            raise InputError("a run on a file obeys only `framing`")
        match name, text.strip().upper():
            case "privacy", "ON" | "OFF" as word:
                self._switch(word == "ON", "remote")
            case "privacy", _:
                raise InputError("privacy: expected ON or OFF")
            case "occupancy", _:
                self._correct(text)
            case "enroll", _:
                return self.enroll(text)
            case "forget", _:
                self.forget(text)
            case "export", _:
                return self._publish_export()
            case _:
                raise InputError(
                    f"expected one of framing, privacy, occupancy, {', '.join(GUARDED)}"
                )
        return {}

    @property
    def gallery(self) -> Gallery:
        return Gallery(self._board.config.state_path)

    def status(self) -> Status:
        rig, board = self.daemon.rig, self._board
        return replace(
            rig.observer.status(),
            privacy=board.privacy,
            broker=rig.broker and ("connected" if rig.broker.connected else "away"),
            console=rig.console.place if rig.console else None,
            health=board.health,
        )

    def privacy(self, on: bool) -> None:
        self._switch(on, "local")

    def framing(self, mode: str) -> None:
        framer = self.daemon.rig.framer
        framer.choose(mode)
        if framer.mode.kind != "track":  # a track's number means nothing after a restart
            self.settings({"framing": str(framer.mode)})

    def occupancy(self, people: int) -> None:
        self._correct(str(people))

    def settings(self, changes: Json) -> None:
        if strays := changes.keys() - CHANGEABLE:
            raise InputError(
                f"{min(strays)[:40]!r} is set in the file; here, only {', '.join(CHANGEABLE)}"
            )
        self.daemon.errands.ask(lambda: self.daemon.change(changes))

    def broker(self, address: str, user: str = "", password: str = "") -> None:
        """With no password, the one in use stays, if the broker and the user do."""
        if not address.strip():
            return self.settings({"mqtt": None})
        url = Url.of_broker(address if "://" in address else f"mqtt://{address.strip()}")
        url = dataclasses.replace(url, user=user or url.user, password=password or url.password)
        before = Url.of_broker(self._board.config.mqtt) if self._board.config.mqtt else None
        if before and not url.password and (before.host, before.user) == (url.host, url.user):
            url = dataclasses.replace(url, password=before.password)
        return self.settings({"mqtt": url.with_secrets()})

    def people(self) -> Json:
        return {"people": household.listed(self.gallery)}

    def views(self, name: str) -> Json:
        views = self.gallery.pictures(self.gallery.find(name))
        return {"views": [{"view": view.id, "picture": inline(view.png, "png")} for view in views]}

    def delete_view(self, name: str, view: int) -> None:
        self.gallery.delete_view(self.gallery.find(name), view)

    def rename(self, name: str, to: str) -> None:
        self.gallery.rename(self.gallery.find(name), to)

    def forget(self, name: str) -> None:
        household.forget(self.daemon.base, name)

    def wrong(self, track: int | None = None, name: str | None = None) -> None:
        """Of a track in view, or of a name that was given earlier."""
        daemon = self.daemon
        person = (
            None
            if track is None
            else daemon.errands.ask(lambda: daemon.rig.pipeline.overrule(track))
        )
        if not (person or name):
            raise InputError("that track has no name now")
        self.gallery.mistrust(person or self.gallery.find(name or ""))

    def enroll(self, name: str) -> Json:
        """Begin with the live camera. `enrolment` tells how it goes."""
        from edge.enrol.sitting import Sitting  # with Pillow, 6 MB that most runs can spare

        person = self.enrollable(name)
        if self._board.privacy:
            raise InputError("privacy is on, so the camera is closed")
        with self._seat:
            if self._sitting and not self._sitting.over.is_set():
                raise InputError("somebody else is being enrolled")
            self._sitting = Sitting(person, self._board, self.daemon.rig.pack)
            return self._sitting.progress

    def enrolment(self, cancel: bool = False) -> Json:
        if self._sitting and cancel:
            self._sitting.close()
        return self._sitting.progress if self._sitting else {"state": "none"}

    def strangers(self) -> Json:
        kept = self.daemon.rig.strangers.kept if self.daemon.rig.strangers else {}
        rows = [
            {"track": t, "seen": s.seen, "picture": thumbnail(s.pictures[0])}
            for t, s in kept.items()
        ]
        return {"strangers": rows[::-1]}

    def enroll_stranger(self, track: int, name: str) -> Json:
        from edge.enrol.desk import Desk

        strangers, person = self.daemon.rig.strangers, self.enrollable(name)
        if not (strangers and (stranger := strangers.kept.get(track))):
            raise InputError("that visitor is no longer held")
        with Desk(self._board, self.daemon.rig.pack) as desk:
            result = desk.enrol(person, stranger.pictures)
        strangers.drop(track)
        return result

    def fleet(self) -> Json:
        member = self.daemon.rig.member
        return member.status() if member else {"member": False}

    def enrollable(self, name: str) -> Person:
        if not self._board.config.recognition:
            raise InputError("recognition is off, so no face template may be computed")
        return Person.named(name)

    def _switch(self, on: bool, origin: Hold) -> None:
        self.daemon.rig.privacy.switch(on, origin)
        self.daemon.errands.ask(self.daemon.heed_privacy)

    def _correct(self, text: str) -> None:
        if not (bookkeeper := self.daemon.rig.bookkeeper):
            raise InputError("this camera has no lines")
        bookkeeper.correct(text)

    def _publish_export(self) -> Json:
        from edge import archive

        archive.export(self.daemon.base, file := io.BytesIO())
        data, broker = file.getbuffer(), self.daemon.rig.broker
        starts = range(0, len(data), EXPORT_PART_BYTES)
        if len(starts) > MAX_EXPORT_PARTS or not broker:
            raise EdgeError("the export is too large for MQTT; use `edgeid export`")
        for start in starts:
            broker.send("export", bytes(data[start : start + EXPORT_PART_BYTES]))
        return {"parts": len(starts), "bytes": len(data)}
