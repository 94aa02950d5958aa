"""Who is on screen when, as SubRip subtitles."""

from dataclasses import dataclass
from itertools import pairwise

from edge.capture.frame import Frame
from edge.events import Event
from edge.pipeline import Result

DELAY_MS, BATCH_MS = 30_000, 5_000  # a name reaches back to its track's start, up to the delay
HANDOVER_MS = 5_000  # a retraction this soon after a doubt dates from the doubt
ARRIVAL_MS = 700  # a doubt this early in a track is the tracker finding its feet
# SubRip has no escapes, and players obey tags, so these become their full-width twins.
_AS_TEXT = {ord(mark): ord(mark) + 0xFEE0 for mark in "<>{}\\"}


@dataclass
class _Span:
    start_ms: int
    stop_ms: int
    text: str = ""
    doubted_ms: int = 0  # when the track may last have passed to another face


class Subtitles:
    """Times count from the first frame. Cues never overlap: each lists everybody who is named."""

    def __init__(self) -> None:
        self._open: dict[int, _Span] = {}
        self._closed: list[_Span] = []
        self._origin_s: float | None = None
        self._now_ms = self._settled_ms = self._count = 0
        self._cue = _Span(0, 0)  # the last one, which may still grow

    def cues(self, frame: Frame | None, result: Result) -> bytes:
        if frame:
            self._see(frame, result)
        for event in result.events:
            self._hear(event)
        if frame is None:
            return self._settle(max([self._settled_ms, *(s.stop_ms for s in self._closed)]), True)
        due = self._now_ms - self._settled_ms >= DELAY_MS + BATCH_MS
        return self._settle(self._now_ms - DELAY_MS, False) if due else b""

    def _see(self, frame: Frame, result: Result) -> None:
        origin_s = self._origin_s = frame.time_s if self._origin_s is None else self._origin_s
        now_ms = round(1000 * (frame.time_s - origin_s))
        frame_ms, self._now_ms = min(now_ms - self._now_ms, 500), now_ms
        for sighting in result.sightings:
            span = self._open.setdefault(sighting.track, _Span(now_ms, now_ms))
            span.stop_ms = now_ms + frame_ms
            span.doubted_ms = round(1000 * max(sighting.doubted_s - origin_s, 0))

    def _hear(self, event: Event) -> None:
        span = self._open.setdefault(event.track, _Span(self._now_ms, self._now_ms))
        if event.type == "identified":
            span.text = event.name or ""
            if span.doubted_ms > span.start_ms + ARRIVAL_MS:
                span.start_ms = span.doubted_ms
        elif event.type == "left":
            self._closed.append(self._open.pop(event.track))
        elif event.type == "retracted":
            passed = span.doubted_ms > max(span.start_ms, self._now_ms - HANDOVER_MS)
            if passed:
                self._closed.append(_Span(span.start_ms, span.doubted_ms, span.text))
            span.start_ms, span.text = span.doubted_ms if passed else self._now_ms, ""

    def _settle(self, until_ms: int, last: bool) -> bytes:
        """Write the cues that have ended by `until_ms`."""
        named = [span for span in (*self._closed, *self._open.values()) if span.text]
        edges = {ms for span in named for ms in (span.start_ms, span.stop_ms)}
        inside = sorted(ms for ms in edges if self._settled_ms < ms < until_ms)
        cues = []
        for start_ms, stop_ms in pairwise([self._settled_ms, *inside, until_ms]):
            text = "\n".join(sorted({s.text for s in named if s.start_ms <= start_ms < s.stop_ms}))
            if text != self._cue.text and stop_ms > start_ms:
                cues.append(self._end_cue())
                self._cue = _Span(start_ms, stop_ms, text)
            self._cue.stop_ms = stop_ms
        self._settled_ms = until_ms
        self._closed = [span for span in self._closed if span.stop_ms > until_ms]
        self._open = {t: s for t, s in self._open.items() if s.text or s.stop_ms > until_ms}
        return "".join([*cues, self._end_cue() if last else ""]).encode()

    def _end_cue(self) -> str:
        cue, self._cue = self._cue, _Span(0, 0)
        if not cue.text:
            return ""
        self._count += 1
        times = f"{_clock(cue.start_ms)} --> {_clock(cue.stop_ms)}"
        return f"{self._count}\n{times}\n{cue.text.translate(_AS_TEXT)}\n\n"


def _clock(ms: int) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"
