"""`edgeid doctor`: each check says what it found, or raises an error that says how to mend it."""

import os
import shutil
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from datetime import date
from pathlib import Path

from edge import history
from edge.capture.cameras import find_camera
from edge.capture.files import VideoFile
from edge.config import Config
from edge.count import ledger
from edge.errors import EdgeError
from edge.folders import STORED
from edge.mqtt import outbox
from edge.mqtt.access import Access
from edge.mqtt.claim import Claim
from edge.mqtt.link import Session
from edge.nets.cards import BUNDLED, choose_pack
from edge.node import saved
from edge.node.health import HOT_C, temperature_c
from edge.node.privacy import Privacy
from edge.recognize import schema
from edge.status import Status, daemons
from edge.stores import Format

LEAST_FREE_MB, CAMERA_S = 100, 12.0
EARLIEST = date(2027, 1, 1)  # no release is older


class Remedy(EdgeError):
    def __init__(self, fault: object, remedy: str) -> None:
        super().__init__(f"{fault}\n{'':19}To mend: {remedy}")


def doctor(arguments: Namespace, config: Config) -> None:
    config = saved.applied(config)
    checks: list[Callable[[Config], str]] = [
        camera,
        models,
        broker,
        clock,
        disk,
        permissions,
        stores,
        heat,
    ]
    failed = []
    for check in checks:
        try:
            print(f"ok    {check.__name__:12} {check(config)}", flush=True)
        except (EdgeError, OSError) as error:
            print(f"FAIL  {check.__name__:12} {error}", flush=True)
            failed.append(check.__name__)
    if failed:
        raise EdgeError(f"to be mended: {', '.join(failed)}")


def _running(config: Config) -> Status | None:
    found = [daemon.status for daemon in daemons(config.state_path)]
    return next((s for s in found if s.node == config.node or len(found) == 1), None)


def camera(config: Config) -> str:
    remedy = "check its cable, its address and `source`; your user has to be in the group video"
    if Privacy(config.state_path, config.node).hold():
        return "not opened, since privacy is on"
    if status := _running(config):
        if not status.watching:
            raise Remedy(
                "; ".join(status.health.faults if status.health else ()) or "no frames", remedy
            )
        return "the daemon gets its frames"
    answers: list[object] = []

    def look() -> None:
        try:
            if found := find_camera(config):
                answers.append("{}: {}x{}".format(found.label, *next(found.pictures()).size))
            else:
                with closing(VideoFile(Path(config.source), (16, 16))) as video:
                    answers.append("a video file, {}x{}".format(*next(iter(video)).full_size))
        except (EdgeError, StopIteration) as error:
            answers.append(error)

    thread = threading.Thread(target=look, daemon=True)  # a driver may never return
    thread.start()
    thread.join(CAMERA_S)
    if answers and isinstance(answers[0], str):
        return answers[0]
    raise Remedy(answers[0] if answers else "it does not answer", remedy)


def models(config: Config) -> str:
    try:
        pack = choose_pack(config.models, config.state_path).verified()
    except EdgeError as error:
        raise Remedy(error, "run `edgeid models pull`, or use --models bundled") from error
    return (
        "bundled; `edgeid models pull` names more people"
        if pack.folder == BUNDLED
        else pack.embedder.name
    )


def broker(config: Config) -> str:
    if not (access := Access.of(config)):
        return "none is set, so nothing is published"
    claim, running = Claim(f"edgeid/{config.node}/claim", config.node), _running(config)
    try:
        session = Session(
            access, None, lambda message: claim.hear(message.payload), threading.Event()
        )
    except EdgeError as error:
        remedy = "check `mqtt`, that the broker runs, and that it listens beyond its own machine"
        if "refused: " in str(error):
            remedy = "check the user and the password, and the broker's ACL"
        elif "certificate" in str(error).lower():
            remedy = (
                "set `mqtt_ca` to the broker's authority, use its "
                "certificate's name, and check the clock"
            )
        raise Remedy(f"{access.url}: {error}", remedy) from error
    with closing(session):
        if not (running and running.broker == "connected"):
            claim.make(session)
    return f"{access.url} accepts this node"


def clock(config: Config) -> str:
    remedy = "run `sudo timedatectl set-ntp true`, or fit a clock battery"
    written = [path.stat().st_mtime for path in config.state_path.glob("*.sqlite3")]
    if date.today() < EARLIEST or max(written, default=0) > time.time() + 3600:
        raise Remedy(f"it says {time.strftime('%F %T')}, which is in the past", remedy)
    if Path("/run/systemd/system").is_dir():
        asked = subprocess.run(
            ["timedatectl", "show", "-P", "NTPSynchronized"], capture_output=True
        )
        if asked.stdout.strip() == b"no":
            raise Remedy("it is not synchronised", remedy)
    return time.strftime("%F %T %Z")


def _nearest(config: Config) -> Path:
    folder = config.state_path.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists())


def disk(config: Config) -> str:
    free_mb = shutil.disk_usage(_nearest(config)).free >> 20
    if free_mb < LEAST_FREE_MB:
        raise Remedy(
            f"{free_mb} MB are free", "delete something, as with `journalctl --vacuum-size=50M`"
        )
    return f"{free_mb} MB are free"


def permissions(config: Config) -> str:
    folder = _nearest(config)
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise Remedy(
            f"{folder} cannot be written", "use sudo or --state-dir, or mount it read-write"
        )
    owner = folder.stat().st_uid
    for path in filter(Path.exists, (config.state_path / name for name in STORED)):
        if path.stat().st_uid != owner:
            raise Remedy(f"{path} is not its folder's owner's", f"sudo chown -R {owner} {folder}")
        if path.stat().st_mode & 0o077:
            raise Remedy(f"others may use {path}", f"chmod 600 {path}")
    return f"{config.state_dir} can be written, and its files are private"


def stores(config: Config) -> str:
    formats: dict[str, Format] = {
        "gallery": schema.FORMAT,
        "counts": ledger.FORMAT,
        "history": history.FORMAT,
        "outbox": outbox.FORMAT,
    }
    for name, format in formats.items():
        path = config.state_path / f"{name}.sqlite3"
        try:
            with format.transaction(path) as db:
                if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise EdgeError(f"{path}: {' '.join(verdict.split())}")
        except EdgeError as error:
            raise Remedy(error, "move the file away, and `edgeid import` a backup") from error
    return "the gallery, counts, history and outbox are sound"


def heat(config: Config) -> str:
    if (heat_c := temperature_c()) and heat_c >= HOT_C:
        raise Remedy(f"{heat_c} °C", 'add a heat sink, or set size = "160x120"')
    return f"{heat_c} °C" if heat_c else "this machine does not tell its temperature"
