import json
import subprocess
import sys

from edge.demo import scene
from tests.commands import edgeid
from tests.enrol.photos import group_photo
from tests.stories import ADA, STRANGER


def upload(node, query, data):
    status, body = node.ask(f"api/upload?{query}", data)
    return status, json.loads(body)


def test_photos_groups_clips_and_bad_files(node, tmp_path):
    assert edgeid("enroll", "Ada", ADA).returncode == 0
    assert upload(node, "name=Ada", ADA.read_bytes())[1]["added"] == 0
    couple = group_photo(tmp_path / "couple.png", (ADA, 0.3, 30), (STRANGER, 0.7, 30)).read_bytes()
    assert len(upload(node, "name=Grace", couple)[1]["faces"]) == 2
    assert upload(node, "name=Grace&face=2", couple)[1] == {
        "name": "Grace",
        "added": 1,
        "warnings": [],
    }
    scene.film(clip := tmp_path / "ada.mp4", [scene.Walk(ADA, 0, 2, 0.3 + 0.5j, 0.6 + 0.5j)], 2)
    assert upload(node, "name=Ada", clip.read_bytes())[1]["added"] > 1
    assert upload(node, "name=Bo&file=notes.txt", b"no picture") == (
        400,
        {"error": "notes.txt: neither a photo nor a video"},
    )
    scene.film(empty := tmp_path / "empty.mp4", [], 1)
    status, answer = upload(node, "name=Bo&file=hall.mp4", empty.read_bytes())
    assert (status, "hall.mp4: no face found" in answer["error"]) == (400, True)
    assert [person["name"] for person in node.call("people")["people"]] == ["Ada", "Grace"]


def test_the_child_does_without_the_large_libraries(visit):
    program = (
        "import pathlib, sys, edge.console.worker, edge.enrol.pictures as p\n"
        "assert all(list(p.read_pictures(pathlib.Path(path))) for path in sys.argv[1:])\n"
        "assert not {'cv2', 'numpy'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program, ADA, visit]).returncode == 0
