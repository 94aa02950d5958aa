"""Names for the kinds of array that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
"""Rows of uint8 pixels: B, G, R unless the name says grey."""

Array: TypeAlias = NDArray[Any]
