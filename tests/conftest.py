import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from edge import faults
from edge.cli.process import ONE_THREAD
from edge.demo import scene
from edge.enrol.enrolment import Enrolment
from edge.nets.cards import BUNDLED, PRETRAINED_CARDS, read_pack
from edge.nets.pull import pull
from edge.recognize.gallery import Gallery, Person
from tests.brokers import Broker
from tests.cameras import Camera
from tests.stories import ADA, STRANGER

# The workers then round as the command does: several threads add up in another order.
os.environ.update(dict.fromkeys(ONE_THREAD, "1"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name != "test_accuracy.py")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's own settings and gallery."""
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    monkeypatch.setenv("CONFIGURATION_DIRECTORY", str(tmp_path / "settings"))
    monkeypatch.setattr(faults, "_current", {})


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the evaluation data and the makers' models are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def bundled():
    return read_pack(BUNDLED)


@pytest.fixture(scope="session")
def pretrained(shared, tmp_path_factory):
    state = tmp_path_factory.mktemp("pulled")
    return pull(read_pack(PRETRAINED_CARDS), state, str(shared / "models"))


@pytest.fixture(scope="session", params=["bundled", "pretrained"])
def pack(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def gallery(tmp_path):
    return Gallery(tmp_path / "state")


@pytest.fixture
def ada(gallery, bundled):
    """The default gallery, with Ada in it."""
    Enrolment(gallery, bundled).enrol({Person.named("Ada"): [ADA]})
    return gallery


@pytest.fixture(scope="session")
def visit(tmp_path_factory):
    """Ada from 0.2 s to 2.2 s, and a stranger from 1 s to the end at 5 s."""
    path = tmp_path_factory.mktemp("video") / "visit.mp4"
    walks = [
        scene.Walk(ADA, 0.2, 2.2, 0.2 + 0.5j, 0.35 + 0.5j),
        scene.Walk(STRANGER, 1, 5, 0.85 + 0.5j, 0.65 + 0.5j),
    ]
    scene.film(path, walks, 5, size=(160, 120))
    return path


@pytest.fixture(params=["amqtt", "mosquitto"])
def broker(request, tmp_path):
    """A real broker on loopback, not yet started."""
    if request.param == "mosquitto" and not shutil.which("mosquitto"):
        pytest.skip("Mosquitto is not on PATH")
    broker = Broker(request.param, tmp_path)
    yield broker
    broker.close()


@pytest.fixture
def mosquitto(tmp_path):
    if not shutil.which("mosquitto"):
        pytest.skip("Mosquitto is not on PATH")
    with closing(Broker("mosquitto", tmp_path)) as broker:
        yield broker


@pytest.fixture
def camera():
    with closing(Camera()) as camera:
        yield camera


@pytest.fixture(scope="session")
def empty_room(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "empty.mp4"
    scene.film(path, [], 120, size=(160, 120), fps=5)
    return path
