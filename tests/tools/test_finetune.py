import cv2
import numpy as np
import pytest

from edge.errors import InputError
from edge.nets.cards import read_pack
from edge.track.clothes import BodyEmbedder
from tools.evaluation.market import retrieval
from tools.evaluation.scale import film_walkers


@pytest.fixture
def finetune():
    pytest.importorskip("torch", reason="the train group is not installed")
    from tools.training.bodies import finetune

    return finetune


def test_rank_1_and_map():
    likeness = np.array([[0.9, 0.8, 0.7, 0.6], [0.9, 0.8, 0.7, 0.6]])
    same = np.array([[1, 0, 1, 0], [1, 0, 1, 0]], bool)
    ignored = np.array([[0, 0, 0, 0], [1, 0, 0, 0]], bool)
    assert retrieval(likeness, same, ignored) == pytest.approx((0.5, ((1 + 2 / 3) / 2 + 1 / 2) / 2))


def test_fine_tuning_starts_from_the_bundled_weights(finetune, bundled):
    import torch

    from tools.training.networks import as_input

    crop = cv2.resize(np.random.default_rng(0).integers(0, 256, (4, 2, 3), "u1"), (32, 64))
    (vector,) = finetune.bundled_net()(as_input(torch.tensor(crop[None]))).detach().numpy()
    assert vector @ BodyEmbedder(bundled)(crop) / np.linalg.norm(vector) > 0.97


def test_footage_becomes_a_pack_only_if_it_is_better(finetune, bundled, tmp_path):
    film_walkers(tmp_path / "site.mp4", 12)
    before, after = finetune.fine_tune([tmp_path / "site.mp4"], bundled, tmp_path / "pack", 20)
    assert before > 0.5
    assert (tmp_path / "pack").exists() == (after > before)
    if after > before:
        assert read_pack(tmp_path / "pack").body_embedder.name == "site-body-embedder"
    with pytest.raises(InputError, match="0 people have 4 clear crops"):
        finetune.fine_tune([tmp_path], bundled, tmp_path / "other", 20)
