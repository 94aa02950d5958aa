"""`edgeid run`: read a frame, step, publish."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from edge import faults, people
from edge.capture import is_live, open_source
from edge.capture.live import LiveSource
from edge.config import Config
from edge.errors import EdgeError, InputError
from edge.fleet import membership
from edge.nets.cards import usable_pack
from edge.node import saved
from edge.node.board import Board
from edge.node.controls import Controls
from edge.node.errands import Errands
from edge.node.health import Monitor
from edge.node.rig import Origin, Rig
from edge.recognize.keeper import Roster
from edge.service.notify import Notifier

log = logging.getLogger(__name__)

STALLED_S = 1.5  # with no frame for this long, and for `left_after_s`, the tracks end
CHORES_S = 0.2
CAPTURE_WEDGED_S = 30.0  # longer than any camera's own timeouts
VIEWED_S = 5.0
USUAL = Origin(usable_pack, open_source)


class Daemon:
    def __init__(
        self, base: Config, read: Callable[[], Config] | None = None, origin: Origin = USUAL
    ) -> None:
        """`read` gives the settings anew, at each reload."""
        self.base, self._read = base, read or (lambda: base)
        live = is_live(self.base)
        self.board = Board(saved.applied(self.base) if live else self.base, live)
        self.errands, self._monitor, self._notifier = Errands(), Monitor(self.board), Notifier()
        self.rig = Rig(self.board, origin, Controls(self))
        self._roster: Roster | None = None
        self._framed_at = self._chores_at = float("-inf")
        if self.base.console and not live:
            log.warning("the console is for cameras; add --realtime to serve it for a file")

    def run(
        self,
        stop: threading.Event,
        reload: threading.Event | None = None,
        ready: Callable[[], object] = lambda: None,
    ) -> None:
        """Until the source ends or `stop` is set."""
        rig = self.rig
        with closing(rig):
            self._configure(self.board.config)
            gc.freeze()  # or each full collection would walk numba's objects, for 0.1 s
            self._notifier.say("READY=1")
            ready()
            try:
                while self._watch(stop, reload or threading.Event()):
                    pass
            finally:
                self._notifier.say("STOPPING=1")
                rig.publish(None, rig.pipeline.interrupt("stopped" if stop.is_set() else "ended"))
            if rig.broker and not self.board.live and not stop.is_set():
                rig.broker.flush()

    def change(self, changes: Mapping[str, Any]) -> None:
        """Apply and save some settings, or neither."""
        config, data = saved.changed(self.base, changes)
        self._reconfigure(config)
        try:
            saved.store(self.base, data)
        except EdgeError as error:
            raise EdgeError(f"{error}; the change lasts only until the next start") from error

    def _watch(self, stop: threading.Event, reload: threading.Event) -> bool:
        """True if it has ended only because the source is now another."""
        rig, board, monitor, source = self.rig, self.board, self._monitor, self.rig.source
        for frame in source:
            if stop.is_set():
                break
            if board.live:
                self._chores(reload)
                if rig.source is not source:
                    return True
            if frame and not board.privacy:
                monitor.begin_frame()
                self._framed_at = time.monotonic()
                rig.publish(frame, rig.pipeline.step(frame))
                monitor.lap("outputs")
            elif time.monotonic() - self._framed_at > max(board.config.left_after_s, STALLED_S):
                rig.publish(
                    None, rig.pipeline.interrupt("privacy" if board.privacy else "camera_lost")
                )
        return False

    def _chores(self, reload: threading.Event) -> None:
        rig, board, now = self.rig, self.board, time.monotonic()
        self.errands.run()
        if rig.keeper and rig.keeper.roster is not self._roster:
            self._remember(rig.keeper.roster)
        if now - self._chores_at < CHORES_S:
            return
        self._chores_at = now
        if reload.is_set():
            reload.clear()
            self._reload()
        if membership.usable_key(board.config) != rig.key:
            with faults.borne("settings", "the change of fleet waits"):
                self._reconfigure(board.config)
        if rig.broker and rig.broker.refusal and not rig.console:  # which could mend it
            raise rig.broker.refusal
        self.heed_privacy()
        self._monitor.check(now)
        rig.pipeline.sight.ease(self._monitor.ease)
        rig.aim(viewed=now - board.viewed_at < VIEWED_S)
        assert isinstance(rig.source, LiveSource)
        if board.privacy or now - rig.source.stirred_at < CAPTURE_WEDGED_S:
            self._notifier.feed(board, now)

    def heed_privacy(self) -> None:
        rig, before = self.rig, self.board.privacy
        hold = self.board.privacy = rig.privacy.hold()
        assert isinstance(rig.source, LiveSource)
        if bool(hold) != rig.source.paused:
            rig.source.pause(bool(hold))
        if bool(hold) != bool(before):
            log.info("privacy is %s", "on: the camera is closed" if hold else "off")
            self._framed_at = float("-inf")
            if rig.strangers:
                rig.strangers.kept = {}

    def _remember(self, roster: Roster) -> None:
        rig, board, self._roster = self.rig, self.board, roster
        if roster.people is None:
            return
        before, board.people = board.people or [], roster.people
        if roster.memory:
            rig.pipeline.remember(roster.memory)
        names = dict(roster.people)
        for person in before:
            if names.get(person.id) != person.name and rig.framer.mode == ("follow", person.name):
                if person.id in names:
                    rig.framer.choose(f"follow:{names[person.id]}")
                else:
                    rig.framer.release()
        if gone := [person for person in before if person.id not in names]:
            threading.Thread(
                target=people.erase_all, args=(self.base, gone), name="forgetting"
            ).start()

    def _reload(self) -> None:
        self._notifier.reloading()
        with faults.borne("settings", "going on with the settings as they were"):
            base = self._read()
            if not is_live(base):
                raise InputError("source: a file needs `realtime`, or a restart")
            self._reconfigure(saved.applied(base))
            self.base = base
            log.info("the settings were read again")
        self._notifier.say("READY=1")

    def _reconfigure(self, config: Config) -> None:
        before = self.board.config
        try:
            self._configure(config)
        except EdgeError:
            if self.board.config is not before:
                self._configure(before)
            raise

    def _configure(self, config: Config) -> None:
        rig = self.rig
        rig.configure(config)
        if self.board.live:
            rig.pipeline.lap = self._monitor.lap
            self.heed_privacy()
