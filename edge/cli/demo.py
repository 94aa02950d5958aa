"""`edgeid demo`."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from edge.capture import open_source
from edge.capture.decoding import Optics
from edge.capture.files import VideoFile
from edge.capture.frame import Frame
from edge.capture.live import LiveSource, Replay
from edge.cli.console import show_links
from edge.cli.process import stop
from edge.config import Config
from edge.daemon import Daemon
from edge.demo import scene
from edge.enrol.enrolment import Enrolment
from edge.nets.cards import choose_pack
from edge.node.rig import Origin
from edge.recognize.gallery import Gallery, Person

log = logging.getLogger(__name__)


def demo(arguments: Namespace, config: Config) -> None:
    """Of the user's settings it takes only the models: it publishes and stores nothing."""
    pack = choose_pack(config.models, config.state_path)
    with TemporaryDirectory(prefix="edgeid-demo-") as folder:
        log.info("This is a composed scene: two public-domain portraits on drawn bodies.")
        log.info("Enrolling %s from her portrait. The other visitor is not enrolled.", scene.NAME)
        Enrolment(Gallery(Path(folder)), pack).enrol({Person.named(scene.NAME): [scene.COLLINS]})
        source = f"{folder}/scene.mp4"
        scene.film(Path(source), scene.WALKS, scene.DURATION_S)
        video = arguments.annotated or (None if arguments.console else "edgeid-demo.mp4")
        own = Config(
            state_dir=folder, node="demo", source=source, annotated=video, lines=(scene.DOOR,)
        )
        if arguments.console:
            place = {
                "console_port": config.console_port,
                "console_host": arguments.console_host or own.console_host,
            }
            own = msgspec.structs.replace(
                own, console=True, realtime=True, keep_strangers=True, **place
            )
        daemon = Daemon(own, None, Origin(lambda *_: pack, _looped if own.console else open_source))
        daemon.run(stop, ready=partial(_invite, daemon))
    if video:
        log.info("Wrote %s. Next: edgeid enroll NAME PHOTO..., then edgeid run", video)


def _invite(daemon: Daemon) -> None:
    if console := daemon.rig.console:
        show_links(*console.place, console.guard.tokens())


def _looped(config: Config, optics: Optics) -> LiveSource:
    def frames() -> Iterator[Frame]:
        indices = count()
        while True:
            with closing(VideoFile(Path(config.source), optics)) as video:
                for frame, index in zip(video, indices, strict=False):
                    yield replace(frame, index=index, time_s=index / scene.FPS)

    return LiveSource(Replay(frames()), scene.FPS)
