"""`edgeid status`."""

from argparse import Namespace
from datetime import datetime

import msgspec

from edge.config import Config
from edge.errors import EdgeError
from edge.status import FaceStatus, Status, daemons


def status(arguments: Namespace, config: Config) -> None:
    answers = daemons(config.state_path)
    if not answers:
        raise EdgeError(f"no daemon is watching a camera with the state folder {config.state_dir}")
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(answers)).decode())
    else:
        print("\n\n".join("\n".join(_lines(answer)) for answer in answers))


def _lines(status: Status) -> list[str]:
    if not status.watching:
        lines = [f"{status.node}: running, but no frames come from the camera"]
    else:
        lines = [f"{status.node}: running, {len(status.faces) or 'nobody'} in view"]
    lines += [f"  {_told(face)}" for face in status.faces]
    if status.unnamed_before:
        lines.append("Left unnamed:")
    for face in status.unnamed_before:
        seen = datetime.fromisoformat(face.seen.replace("Z", "+00:00")).astimezone()
        lines.append(f"  {seen:%H:%M:%S} {_told(face)}")
    return lines


def _told(face: FaceStatus) -> str:
    who = face.name or f"{face.reason} ({face.advice})"
    eyes = f", {face.eye_distance_px:.0f} px between the eyes" * (face.eye_distance_px > 0)
    return f"track {face.track}{eyes}: {who}"
