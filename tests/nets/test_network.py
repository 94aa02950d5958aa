import numpy as np
import pytest

from edge.nets.network import entrance

PICTURE = np.arange(256 * 3).reshape(16, 16, 3).astype("u1")


@pytest.mark.parametrize(
    ("kind", "scale", "zero"),
    [(np.float32, 0, 0), (np.int8, 1, -128), (np.uint8, 1, 0), (np.int8, 2, -100)],
)
def test_a_picture_enters_any_kind_of_tensor_at_its_values(kind, scale, zero):
    tensor = np.zeros(PICTURE.shape, kind)
    entrance(kind, scale, zero)(PICTURE, tensor)
    assert abs((tensor.astype(float) - zero) * (scale or 1) - PICTURE).max() <= scale / 2
