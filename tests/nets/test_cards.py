import shutil

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from edge.errors import InputError
from edge.nets.cards import read_pack


def test_the_bundled_models_are_int8_throughout(bundled):
    for card in bundled.cards:
        tensors = Interpreter(model_content=bundled.weights(card)).get_tensor_details()
        assert {tensor["dtype"] for tensor in tensors} == {np.int8, np.int32}


def test_a_pack_with_no_models_for_bodies_gets_the_bundled_ones(bundled, tmp_path):
    for path in bundled.folder.glob("face-*"):
        shutil.copy(path, tmp_path)
    pack = read_pack(tmp_path)
    assert list(map(pack.weights, pack.cards)) == list(map(bundled.weights, bundled.cards))


def test_any_folder_of_cards_is_a_pack_and_its_faults_are_named(bundled, tmp_path):
    folder = shutil.copytree(bundled.folder, tmp_path / "mine")
    assert read_pack(folder).embedder == bundled.embedder
    card = folder / "face-embedder.toml"
    card.write_text(card.read_text().replace("chip_px = 32", ""))
    with pytest.raises(InputError, match=r"face-embedder\.toml.*chip_px"):
        read_pack(folder)
    card.unlink()
    with pytest.raises(InputError, match="needs one face-embedder card"):
        read_pack(folder)
