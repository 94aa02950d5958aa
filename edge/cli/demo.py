"""`edgeid demo`."""

import logging
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from edge import daemon
from edge.cli.process import stop
from edge.config import Config
from edge.demo import scene
from edge.enrol.enrolment import Enrolment
from edge.nets.cards import choose_pack
from edge.recognize.gallery import Gallery, Person

log = logging.getLogger(__name__)


def demo(arguments: Namespace, config: Config) -> None:
    """Of the user's settings it takes only the models: it publishes and stores nothing."""
    pack = choose_pack(config.models, config.state_path)
    video = arguments.annotated or "edgeid-demo.mp4"
    with TemporaryDirectory(prefix="edgeid-demo-") as folder:
        log.info("This is a composed scene: two public-domain portraits on drawn bodies.")
        log.info("Enrolling %s from her portrait. The other visitor is not enrolled.", scene.NAME)
        Enrolment(Gallery(Path(folder)), pack).enrol({Person.named(scene.NAME): [scene.COLLINS]})
        source = f"{folder}/scene.mp4"
        scene.film(Path(source), scene.WALKS, scene.DURATION_S)
        own = Config(
            state_dir=folder, node="demo", source=source, annotated=video, lines=(scene.DOOR,)
        )
        daemon.run(own, pack, stop)
    log.info("Wrote %s. Next: edgeid enroll NAME PHOTO..., then edgeid run", video)
