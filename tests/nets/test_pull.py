import dataclasses
import math
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from msgspec.structs import replace

from edge.errors import EdgeError
from edge.nets import openvino
from edge.nets.cards import PRETRAINED_CARDS, Download, choose_pack, read_pack
from edge.nets.convert import CONVERTERS
from edge.nets.network import Network
from edge.nets.pull import pull
from edge.recognize.embedder import Embedder, unit
from tests.commands import edgeid


@pytest.fixture
def site(tmp_path):
    """A folder, and the address at which it is served."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def manifest(site, bundled, monkeypatch):
    """The bundled models, as if a maker published them."""
    monkeypatch.setitem(CONVERTERS, "as-is", bytes)
    cards = []
    for card in (bundled.detector, bundled.embedder):
        shutil.copy(bundled.folder / card.file, site[0])
        download = Download(f"{site[1]}/{card.file}", card.sha256)
        cards.append(replace(card, converter="as-is", downloads=(download,), sha256=""))
    return dataclasses.replace(bundled, detector=cards[0], embedder=cards[1])


def test_a_download_shows_progress_and_becomes_the_default(manifest, bundled, tmp_path, capsys):
    state = tmp_path / "state"
    for _ in range(2):
        pull(manifest, state)
    installed = choose_pack(None, state)
    assert installed.folder == state / "models"
    assert installed.weights(installed.embedder) == bundled.weights(bundled.embedder)
    assert len(list(state.glob("models-*"))) == 1
    assert "100%" in capsys.readouterr().err
    assert choose_pack("bundled", state).folder == bundled.folder


@pytest.mark.parametrize(("fault", "message"), [("altered", "checksum"), ("gone", "404")])
def test_a_bad_download_leaves_the_installed_pack_as_it_was(
    manifest, site, tmp_path, fault, message
):
    state = tmp_path / "state"
    pull(manifest, state)
    before = sorted(state.rglob("*"))
    (site[0] / manifest.embedder.file).write_bytes(b"something else")
    if fault == "gone":
        (site[0] / manifest.embedder.file).unlink()
    with pytest.raises(EdgeError, match=message):
        pull(manifest, state)
    assert sorted(state.rglob("*")) == before


def test_a_damaged_model_is_refused(manifest, tmp_path):
    pack = pull(manifest, tmp_path / "state")
    (pack.folder / pack.detector.file).write_bytes(b"damaged")
    with pytest.raises(EdgeError, match="checksum"):
        pack.weights(pack.detector)


def test_the_makers_files_over_http_name_someone_enrolled_before(shared, site, ada, visit):
    shutil.copytree(shared / "models", site[0], dirs_exist_ok=True, copy_function=shutil.copyfile)
    assert edgeid("models", "pull", "--from", site[1]).returncode == 0
    assert "pretrained (in use)" in edgeid("models", "list").stdout
    assert '"name": "Ada"' in edgeid("run", "--source", visit).stdout


def test_the_conversions_match_independent_ones(shared, pretrained):
    def both(card, name, shape):
        image = np.random.default_rng(0).integers(0, 256, shape, "u1")
        reference = Network((shared / f"models/{name}_f32.tflite").read_bytes())
        return Network(pretrained.weights(card))(image), reference(image)

    ours, theirs = both(pretrained.detector, "yunet_n_160", (128, 160, 3))
    cls, obj, bbox, kps = (
        np.concatenate([theirs[f"{head}_{stride}"][0] for stride in (8, 16, 32)])
        for head in ("cls", "obj", "bbox", "kps")
    )
    for name, expected in {"scores": np.sqrt(cls * obj), "boxes": bbox, "points": kps}.items():
        np.testing.assert_allclose(ours[name], expected, atol=1e-3)
    ours, theirs = both(pretrained.embedder, pretrained.embedder.name, (128, 128, 3))
    assert unit(ours["embedding"].ravel()) @ unit(np.ravel(*theirs.values())) > 0.995


def test_what_was_learnt_with_the_unrounded_embedder_still_counts(shared, tmp_path, monkeypatch):
    current, keys = read_pack(PRETRAINED_CARDS), []
    earlier = dataclasses.replace(current, embedder=replace(current.embedder, same_as=""))
    with monkeypatch.context() as patch:
        patch.setattr(openvino, "NARROW_EMBEDDER", math.inf)
        keys.append(Embedder(pull(earlier, tmp_path, str(shared / "models"))).key)
    keys.append(Embedder(choose_pack(None, tmp_path)).key)
    keys.append(Embedder(pull(current, tmp_path, str(shared / "models"))).key)
    assert len(set(keys)) == 1


def test_a_pack_pulled_by_another_version_gets_this_ones_calibration(shared, tmp_path):
    current = read_pack(PRETRAINED_CARDS)
    stale = replace(current.embedder, thresholds=((5, 0.01),), cohort="", quality="")
    pull(dataclasses.replace(current, embedder=stale), tmp_path, str(shared / "models"))
    embedder = Embedder(choose_pack(None, tmp_path))
    assert embedder.card.thresholds == current.embedder.thresholds
    assert embedder.card.aids.keys() == current.embedder.aids.keys()
