"""`edgeid demo`."""

import logging
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from edge.cli.run import run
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
        log.info("This is a composed scene: two public-domain portraits move over a drawn room.")
        log.info("Enrolling %s from her portrait. The other visitor is not enrolled.", scene.NAME)
        Enrolment(Gallery(Path(folder)), pack).enrol({Person.named(scene.NAME): [scene.COLLINS]})
        source = Path(folder, "scene.mp4")
        scene.film(source, scene.WALKS, scene.DURATION_S)
        settings = Config(state_dir=folder, models=str(pack.folder), node="demo")
        run(arguments, replace(settings, source=str(source), annotated=video))
    log.info("Wrote %s. Next: edgeid enroll NAME PHOTO..., then edgeid run", video)
