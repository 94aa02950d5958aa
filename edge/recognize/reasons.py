"""Why a face has no name."""

from typing import Literal

from edge.nets.cards import DetectorCard
from edge.recognize.quality import Signs

Reason = Literal[
    "no face",
    "too small",
    "turned",
    "blurred",
    "too dark",
    "partly hidden",
    "no match",
    "two close matches",
    "name in use",
    "still looking",
    "has not moved",
    "nobody enrolled",
    "recognition off",
]

ADVICE: dict[Reason, str] = {
    "no face": "only the body is in view; aim the camera at where people face it",
    "too small": "naming needs about 12 px between the eyes; come closer, or capture more pixels",
    "turned": "the face looks away from the camera",
    "blurred": "check the focus and the lens, or add light for a shorter exposure",
    "too dark": "add light on the face, or avoid light behind it",
    "partly hidden": "the detector is unsure of the face",
    "no match": "a stranger, or someone to enrol again from this camera",
    "two close matches": "it is like two enrolled people; enrol both from this camera",
    "name in use": "it matches someone who is named on another face",
    "still looking": "it needs more views",
    "has not moved": "it is taken for a picture",
    "nobody enrolled": "start with `edgeid enroll`",
    "recognition off": "the daemon runs with --no-recognition",
}

CLEAR_TURN = 0.8
CLEAR_CHIP_SPAN_PX = 26  # 9.5 px between the eyes
CLEAR_SHARPNESS = 0.45
CLEAR_BRIGHTNESS = 16


def flaw_of(signs: Signs, detector: DetectorCard) -> Reason | None:
    """What keeps a view from being clear, if anything."""
    if signs.span_px < CLEAR_CHIP_SPAN_PX:
        return "too small"
    if signs.turn > CLEAR_TURN:
        return "turned"
    if signs.brightness < CLEAR_BRIGHTNESS:
        return "too dark"
    if signs.sharpness < CLEAR_SHARPNESS:
        return "blurred"
    return "partly hidden" if signs.score < detector.sure_score else None
