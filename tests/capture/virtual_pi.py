"""`edgeid`, with the real picamera2 on libcamera's virtual pipeline. docs/cameras.md sets it up.

That pipeline has no display, no raw stream and no DMA heap, so those are stood in for.
"""

import os
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock


def main():
    for name in (
        "pykms",
        "kms",
        "pidng",
        "pidng.camdefs",
        "pidng.core",
        "OpenEXR",
        "Imath",
        "jsonschema",
    ):
        sys.modules[name] = MagicMock()
    import libcamera
    from picamera2 import Picamera2
    from picamera2.allocators import dmaallocator

    from edge.cli import main

    def allocate(name, size):
        os.ftruncate(descriptor := os.memfd_create(name), size)
        return SimpleNamespace(get=lambda: descriptor, isValid=lambda: True)

    def in_three_planes(planes):
        sixth = planes[0].length // 6
        parts = [planes[0], libcamera.FrameBuffer.Plane(), libcamera.FrameBuffer.Plane()]
        parts[1].fd = parts[2].fd = planes[0].fd
        for part, offset, length in zip(parts, (0, 4, 5), (4, 1, 1), strict=True):
            part.offset, part.length = offset * sixth, length * sixth
        return libcamera.FrameBuffer(parts)

    in_three_planes.Plane = libcamera.FrameBuffer.Plane
    dmaallocator.libcamera = SimpleNamespace(FrameBuffer=in_three_planes)
    dmaallocator.DmaHeap = lambda: SimpleNamespace(alloc=allocate, close=lambda: None)
    dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)
    Picamera2._get_raw_modes = lambda _: [{"format": "YUV420", "size": (1280, 960)}]
    return main()


if __name__ == "__main__":
    sys.exit(main())
