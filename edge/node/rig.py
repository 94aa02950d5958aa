"""Which parts a daemon has, and how they are wired. All of it runs on the pipeline's thread."""

import logging
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from edge.assembly import assemble
from edge.capture import Source
from edge.capture.decoding import Optics
from edge.capture.frame import Frame
from edge.capture.live import LiveSource
from edge.config import Config
from edge.count.bookkeeper import Bookkeeper
from edge.fleet import membership
from edge.framing.framer import Framer
from edge.homeassistant.comings import Comings
from edge.mqtt.access import Access
from edge.nets.cards import Pack
from edge.node.board import Board
from edge.node.doorway import Doorway
from edge.node.lock import CameraLock
from edge.node.observer import Observer
from edge.node.parts import Parts
from edge.node.privacy import Privacy
from edge.node.recorder import Recorder
from edge.node.strangers import Strangers
from edge.outputs import check_outputs, wanted_files
from edge.pipeline import Pipeline, Result
from edge.publish.motion import MotionTopics
from edge.publish.output import Output
from edge.recognize.keeper import GalleryKeeper

if TYPE_CHECKING:
    from edge.console.server import Console
    from edge.fleet.member import Member
    from edge.mqtt.broker import Broker
    from edge.node.controls import Controls

log = logging.getLogger(__name__)

SOURCE_KEYS = "source size capture_size fps realtime"
PIPELINE_KEYS = "people recognition learning detections left_after_s"


class Origin(NamedTuple):
    """Where a daemon gets what it works with."""

    pack: Callable[[Config, bool], Pack]
    source: Callable[[Config, Optics], Source]


class Rig:
    source: Source
    pipeline: Pipeline

    def __init__(self, board: Board, origin: Origin, controls: "Controls") -> None:
        self.board, self._origin, self._controls = board, origin, controls
        self._parts, self._tracks, self._comings = Parts(), count(1), Comings()
        self._optics = Optics(board.config.analysis_px)
        self._seeing: object = None
        self.outputs: list[Output] = []
        self.keeper: GalleryKeeper | None = None
        self.member: Member | None = None
        self.console: Console | None = None
        self.strangers: Strangers | None = None

    def configure(self, config: Config) -> None:
        """What can be checked is checked before anything changes."""
        live = self.board.live
        check_outputs(config)
        access, pack = Access.of(config), self._origin.pack(config, live)
        self.key = membership.usable_key(config) if live else None
        seeing = [
            getattr(config, key)
            for key in f"node rotate mirror {SOURCE_KEYS} {PIPELINE_KEYS}".split()
        ]
        if self._seeing and self._seeing != (seeing, pack, self.key):
            self.publish(None, self.pipeline.interrupt("source_changed"))
        self._seeing, self.board.config, self.pack = (seeing, pack, self.key), config, pack
        self._configure_sight(config, pack)
        files = self._files(config)
        self.outputs = [*self._broker(config, access), *files, *self._counting(config)]
        if not (self.outputs or config.console):
            log.warning("nothing is published: add --mqtt URL, or --events - to watch here")
        if live:
            self.outputs += self._upkeep(config, access)

    def publish(self, frame: Frame | None, result: Result) -> None:
        if self.member:
            result = self.member.step(frame, result, self.pipeline)
        self.board.view = frame, result
        for output in self.outputs:
            output.write(frame, result)
        if self.keeper and result.lessons:
            self.keeper.store(result.lessons)

    def aim(self, *, viewed: bool) -> None:
        """Frame only as finely as the outputs need. `viewed` tells of the console's."""
        config = self.board.config
        self.framer.filmed = bool(viewed or config.framed or config.crops or config.annotated)
        self.pipeline.framer = self.framer if self.framer.filmed or config.mqtt else None

    def close(self) -> None:
        self._parts.close()

    def _configure_sight(self, config: Config, pack: Pack) -> None:
        keep, live, optics = partial(self._parts.keep, config), self.board.live, self._optics
        optics.limit, optics.rotate, optics.mirror = (
            config.analysis_px,
            config.rotate,
            config.mirror,
        )
        source = self.source = keep(
            "source", SOURCE_KEYS, lambda: self._origin.source(config, optics)
        )
        if isinstance(source, LiveSource):
            keep("lock", "", lambda: CameraLock(config.state_path, source.address), source.address)
        self.privacy = keep("privacy", "", lambda: Privacy(config.state_path, config.node))
        make = partial(assemble, config, pack, self._tracks, live=live, describing=bool(self.key))
        self.pipeline, self.keeper = keep("pipeline", PIPELINE_KEYS, make, pack, bool(self.key))
        if self.keeper and self.board.people is None:
            self.board.people = self.keeper.roster.people
        self.pipeline.reshape(config)
        self.framer = keep("framer", "framed_size", lambda: Framer(config))
        self.framer.reshape(config)
        self.aim(viewed=False)

    def _files(self, config: Config) -> list[Output]:
        wanted = {
            f"file {name}": (needs, make)
            for name, needs, make in wanted_files(self.board, self.source.fps)
        }
        self._parts.keep_only("file ", list(wanted))
        return [
            self._parts.keep(config, name, "", make, needs)
            for name, (needs, make) in wanted.items()
        ]

    def _broker(self, config: Config, access: Access | None) -> list[Output]:
        keep = partial(self._parts.keep, config)
        self.broker: Broker | None = keep(
            "broker", "discovery_prefix", partial(self._connect, access), access
        )
        if not (broker := self.broker):
            return []
        motion = partial(MotionTopics, self.framer, broker, streaming=config.positions == "mqtt")
        outputs: list[Output] = [broker, keep("motion", "positions", motion, broker, self.framer)]
        if self.board.live:
            from edge.homeassistant.bridge import Bridge

            outputs.append(
                keep("bridge", "", lambda: Bridge(broker, self.board, self._comings), broker)
            )
        return outputs

    def _connect(self, access: Access | None) -> "Broker | None":
        if not access:
            return None
        from edge.mqtt.broker import Broker  # paho is 12 MB

        return Broker(access, self.board, self._controls.obey)

    def _counting(self, config: Config) -> list[Output]:
        def announce(counts: dict[str, Any] | None) -> None:
            self.board.counts = counts

        def make() -> Bookkeeper | None:
            announce(None)
            return (
                Bookkeeper(config, announce, live=self.board.live)
                if config.lines or config.zones
                else None
            )

        self.bookkeeper = self._parts.keep(
            config, "counts", "line_names zone_names doors occupancy_reset", make
        )
        return [self.bookkeeper] if self.bookkeeper else []

    def _upkeep(self, config: Config, access: Access | None) -> list[Output]:
        keep, board = partial(self._parts.keep, config), self.board
        self.observer = keep("observer", "", lambda: Observer(config.node))
        self.recorder = keep("recorder", "", lambda: Recorder(board))
        self.strangers = keep(
            "strangers", "keep_strangers", lambda: Strangers() if config.keep_strangers else None
        )
        join = partial(self._join, access)
        self.member = keep(
            "fleet", "discovery_prefix home_assistant", join, access, self.key, self.pack
        )
        self.console = keep("console", "console console_host console_port", self._serve)
        keep("doorway", "", lambda: Doorway(config.state_path, self._controls.call))
        return [
            each for each in (self.observer, self.recorder, self.strangers, self.console) if each
        ]

    def _join(self, access: Access | None) -> "Member | None":
        if self.key and not access:
            log.warning("this node is in a fleet, but has no broker: add --mqtt URL")
        if not (access and self.key):
            return None
        from edge.fleet.member import Member

        return Member(access, self.key, self.board, self.pack, self.recorder.name)

    def _serve(self) -> "Console | None":
        if not self.board.config.console:
            return None
        from edge.console.server import Console

        return Console(self.board, self._controls)
