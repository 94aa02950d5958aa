"""A node's events on their way out, gaining their journey and any name that it brings."""

from collections.abc import Callable
from functools import partial

from msgspec import UNSET
from msgspec.structs import replace

from edge.events import Event, unix_time
from edge.fleet.journeys import Journeys, Passage
from edge.fleet.routes import parse_routes
from edge.node.board import Board
from edge.pipeline import Pipeline, Result


class Handoff:
    def __init__(
        self, journeys: Journeys, board: Board, rename: Callable[[str, str | None], None]
    ) -> None:
        """`rename` is told whose a journey has proved to be, for the history."""
        self.journeys, self._board, self._rename = journeys, board, rename
        self._appeared: dict[int, float] = {}  # Unix time
        self._known: tuple[object, object] = None, None

    def step(self, result: Result, pipeline: Pipeline, now_s: float) -> Result:
        journeys, board = self.journeys, self._board
        if self._known[0] is not board.config or self._known[1] is not board.people:
            self._known = board.config, board.people
            journeys.routes = parse_routes(board.config.neighbours)
            journeys.forget(board.enrolled)
        passages = [self._take(event, now_s) for event in result.events]
        linked = set(journeys.step(partial(pipeline.likeness, clothes=True), now_s))
        pairs = zip(result.events, passages, strict=True)
        events = [self._marked(event, own) if own else event for event, own in pairs]
        for journey in journeys.take_renamed():
            self._rename(journey, journeys.inferred(journey))
            linked |= {
                t for t, own in journeys.open.items() if own.journey == journey and not own.person
            }
        for track in sorted(linked):
            own = journeys.open[track]
            if event := pipeline.remark("linked", track, from_node=own.from_node or UNSET):
                events.append(self._marked(event, own))
        return result._replace(events=events) if events else result

    def _take(self, event: Event, now_s: float) -> Passage | None:
        journeys, track = self.journeys, event.track
        if event.type == "appeared":
            journeys.begin(track, now_s)
            self._appeared[track] = unix_time(event.time)
        if not (own := journeys.open.get(track)):
            return None
        if event.type in ("identified", "retracted"):
            journeys.name(track, event.person if event.type == "identified" else None)
        elif event.type == "left":
            unseen_s = unix_time(event.time) - self._appeared.pop(track) - (event.duration_s or 0)
            journeys.end(track, min(max(unseen_s, 0), now_s - own.since_s), now_s)
        return own

    def _marked(self, event: Event, own: Passage) -> Event:
        event = replace(
            event, journey=own.journey if own.settled or own.parent or own.followed else None
        )
        person = None if event.person else self.journeys.inferred(own.journey)
        if person and (name := dict(self._board.people or ()).get(person)):
            return replace(event, inferred_name=name, inferred_person=person)
        return event
