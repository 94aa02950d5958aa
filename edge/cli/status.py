"""`edgeid status`, `edgeid privacy` and `edgeid history`."""

from argparse import Namespace
from datetime import datetime

import msgspec

from edge.config import Config
from edge.count.totals import midnight
from edge.errors import EdgeError
from edge.events import unix_time
from edge.history import History
from edge.node import saved
from edge.node.privacy import Privacy
from edge.recognize.gallery import Gallery
from edge.status import NO_DAEMON, FaceStatus, Status, daemons

ROWS_SHOWN = 200


def status(arguments: Namespace, config: Config) -> None:
    answers = [daemon.status for daemon in daemons(config.state_path)]
    if not answers:
        raise EdgeError(NO_DAEMON.format(config.state_dir))
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(answers)).decode())
    else:
        print("\n\n".join("\n".join(_lines(answer)) for answer in answers))


def privacy(arguments: Namespace, config: Config) -> None:
    switch = Privacy(config.state_path, config.node)
    if arguments.state:
        switch.switch(arguments.state == "on", "local")
        for daemon in daemons(config.state_path):
            daemon.call("privacy", on=arguments.state == "on")
        if arguments.state == "on" and not Privacy(config.state_path, config.node).hold():
            raise EdgeError("privacy could not be saved, so it ends when the daemon does")
    print({"local": "on", "remote": "on, over MQTT", None: "off"}[switch.hold()])


def history(arguments: Namespace, config: Config) -> None:
    person = Gallery(config.state_path).find(arguments.name).id if arguments.name else None
    since = midnight(arguments.since) if arguments.since and arguments.since.year > 1970 else 0
    limit = arguments.limit or (-1 if arguments.json else ROWS_SHOWN)
    visits = History(config.state_path).listed(
        saved.applied(config).history_days, person, since, limit
    )[::-1]
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(visits)).decode())
        return
    for visit in visits:
        length = (
            f"{unix_time(visit['until']) - unix_time(visit['since']):.0f} s"
            if visit["until"]
            else ""
        )
        who = (visit["name"] or "(unnamed)") + " (inferred)" * visit["inferred"]
        print(f"{local_time(visit['since'])}  {length:>7}  {visit['node']}  {who}")
    if not visits:
        print("No visits are on record.")
    elif len(visits) == limit:
        print(f"These are the last {limit}; --limit N shows more.")


def local_time(stamp: str) -> str:
    try:
        return f"{datetime.fromtimestamp(unix_time(stamp)):%Y-%m-%d %H:%M:%S}"
    except ValueError:  # another node has told it
        return "?"


def _lines(status: Status) -> list[str]:
    if status.privacy:
        lines = [f"{status.node}: running, with privacy on, so the camera is closed"]
    elif not status.watching:
        lines = [f"{status.node}: running, but no frames come from the camera"]
    else:
        lines = [f"{status.node}: running, {len(status.faces) or 'nobody'} in view"]
    lines += [f"  {_told(face)}" for face in status.faces]
    if status.unnamed_before:
        lines.append("Left unnamed:")
    lines += [f"  {local_time(face.seen)[11:]} {_told(face)}" for face in status.unnamed_before]
    if health := status.health:
        heat = f", {health.temperature_c} °C" * (health.temperature_c is not None)
        lines.append(
            f"{health.fps} fps, {health.load:.0%} of a core{heat}; broker: "
            f"{status.broker or 'none'}"
        )
        lines += [f"Fault: {fault}" for fault in health.faults]
    return lines


def _told(face: FaceStatus) -> str:
    who = face.name or f"{face.reason} ({face.advice})"
    eyes = f", {face.eye_distance_px:.0f} px between the eyes" * (face.eye_distance_px > 0)
    return f"track {face.track}{eyes}: {who}"
