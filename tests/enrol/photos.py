from PIL import Image

from edge.demo import scene


def group_photo(path, *heads):
    """Each head is a portrait, its place from left to right, and its eyes' distance."""
    walks = [scene.Walk(who, 0, 1, x + 0.5j, x + 0.5j, (px, px), 0) for who, x, px in heads]
    Image.fromarray(next(scene.pictures(walks, 1, (640, 480), 1))[..., ::-1]).save(path)
    return path
