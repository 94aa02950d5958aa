"""What the page shows. Nothing here changes anything."""

import time
from collections import deque
from contextlib import closing
from datetime import date, timedelta
from typing import Annotated, Any

import cv2
import numpy as np
from msgspec import Meta

from edge.console.guard import Guard
from edge.console.pictures import Pictures
from edge.count.ledger import Ledger
from edge.count.report import Period, compile_report
from edge.count.shapes import Kind, parse
from edge.events import Event
from edge.history import History
from edge.node.controls import Controls
from edge.node.dispatch import Json
from edge.publish.motion import fractions
from edge.publish.stills import inline
from edge.recognize.reasons import ADVICE
from edge.urls import Url

READINGS = ("live", "setup", "events", "history", "footfall", "potentials", "synapses")
EVENTS_KEPT, TAGS_SHOWN, ROWS_SHOWN = 200, 5, 64
NEEDED_PX = 12
KINDS: tuple[Kind, ...] = ("line", "zone", "mask")
NEGATIVE, ZERO, POSITIVE = (200, 110, 30), (245, 245, 245), (30, 110, 225)  # B, G, R


class Readings:
    def __init__(self, controls: Controls, guard: Guard, pictures: Pictures) -> None:
        self._controls, self._guard, self._pictures = controls, guard, pictures
        self._daemon, self._board = controls.daemon, controls.daemon.board
        self.recent: deque[Event] = deque(maxlen=EVENTS_KEPT)

    def live(self) -> Json:
        """The picture and its boxes together, so that they never drift apart."""
        board = self._board
        frame, result = (None, board.view[1]) if board.privacy else board.view
        state = {
            "privacy": board.privacy,
            "mode": str(self._daemon.rig.framer.mode),
            "counts": board.counts,
        }
        if not frame:
            return state | {
                "picture": None,
                "tracks": [],
                "faults": board.health.faults if board.health else [],
            }
        tracks = [
            {
                "track": each.track,
                "name": each.name,
                "unknown": each.unknown,
                "face": each.face and fractions(each.face, frame),
                "body": each.body and fractions(each.body, frame),
                "reason": each.reason,
                "advice": each.reason and ADVICE[each.reason],
                "eye_distance_px": round(each.eye_distance_px, 1),
            }
            for each in result.sightings
        ]
        return state | {
            "picture": inline(self._pictures.of("live", frame, result), "jpeg"),
            "tracks": tracks,
            "window": result.window and fractions(result.window, frame),
            "needed_px": NEEDED_PX,
        }

    def setup(self) -> Json:
        config = self._board.config
        url = Url.of_broker(config.mqtt) if config.mqtt else None
        shapes = [
            {"kind": kind, "name": shape.name, "points": [[z.real, z.imag] for z in shape.points]}
            for kind in KINDS
            for shape in parse(kind, getattr(config, f"{kind}s"))
        ]
        plain = (
            "node",
            "rotate",
            "mirror",
            "recognition",
            "keep_strangers",
            "lines",
            "zones",
            "masks",
        )
        return {key: getattr(config, key) for key in plain} | {
            "broker": url and {"address": str(url), "user": url.user},
            "privacy": bool(self._board.privacy),
            "shapes": shapes,
            "names": [name for _, name in self._board.people or ()],
            "viewer_token": self._guard.tokens().viewer,
        }

    def events(self) -> Json:
        enrolled = self._board.enrolled
        return {"events": [e for e in reversed(self.recent.copy()) if enrolled(e.subject)]}

    def forget(self) -> None:
        self.recent = deque(reversed(self.events()["events"]), EVENTS_KEPT)

    def history(
        self, name: str | None = None, limit: Annotated[int, Meta(ge=1, le=10_000)] = 100
    ) -> Json:
        config, person = self._board.config, self._controls.gallery.find(name).id if name else None
        return {
            "visits": History(config.state_path).listed(config.history_days, person, limit=limit)
        }

    def footfall(self, by: Period = "hour", days: Annotated[int, Meta(ge=1, le=366)] = 1) -> Json:
        config, today = self._board.config, date.today()
        with closing(Ledger(config.state_path)) as ledger:
            report = compile_report(
                ledger,
                by,
                (today - timedelta(days - 1), today),
                time.time(),
                [config.node] * self._board.available,
            )
        series = [
            s._asdict() | {"figures": [f and f._asdict() for f in s.figures]} for s in report.series
        ]
        return {"starts": [start.isoformat() for start in report.starts], "series": series}

    def potentials(self) -> Json:
        return self._daemon.errands.ask(self._potentials)

    def synapses(self) -> Json:
        recognizer = self._daemon.rig.pipeline.recognizer
        if not (recognizer and (memory := recognizer.memory).people):
            return {"names": [], "picture": None}
        weights = memory.synapses[:ROWS_SHOWN]
        levels = weights / (2.5 * weights.std())
        image = np.stack(
            [np.interp(levels, (-1, 0, 1), c) for c in zip(NEGATIVE, ZERO, POSITIVE, strict=True)],
            -1,
        )
        return {
            "names": [name for _, name in memory.people[:ROWS_SHOWN]],
            "people": len(memory.people),
            "picture": inline(cv2.imencode(".png", image.astype("u1"))[1].tobytes(), "png"),
        }

    def _potentials(self) -> Json:
        pipeline, tracks = self._daemon.rig.pipeline, list[dict[str, Any]]()
        if not (pipeline.recognizer and (memory := pipeline.recognizer.memory).people):
            return {"threshold": None, "tracks": tracks}
        for sighting in self._board.view[1].sightings:
            if (face := pipeline.likeness(sighting.track, clothes=False).face) is not None:
                answers = memory.potentials(face)
                tags = [
                    [memory.people[i].name, round(float(answers[i]), 3)]
                    for i in np.argsort(-answers)[:TAGS_SHOWN]
                ]
                tracks.append({"track": sighting.track, "name": sighting.name, "tags": tags})
        return {"threshold": memory.threshold, "tracks": tracks}
