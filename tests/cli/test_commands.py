import json
import re
import shutil
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from edge.demo import scene
from tests.commands import BIN, edgeid, events_in
from tests.stories import ADA, STRANGER
from tools.evaluation.contenders import measure


def test_the_demo_names_one_person_leaves_one_unknown_and_stores_nothing(tmp_path):
    done = edgeid("demo", cwd=tmp_path)
    assert done.returncode == 0
    assert "composed scene" in done.stderr
    events = events_in(done.stdout)
    crossings = [(e["name"], e["direction"]) for e in events if e["type"] == "crossed"]
    assert crossings == [(scene.NAME, "in"), (scene.NAME, "out")]
    verdicts = [(e["type"], e["name"]) for e in events if e["type"] not in ("appeared", "crossed")]
    assert verdicts[:2] == [("identified", scene.NAME), ("unknown", None)]
    assert verdicts[2:] == [("left", scene.NAME), ("left", None)]
    assert [path.name for path in tmp_path.iterdir()] == ["edgeid-demo.mp4"]
    with av.open(str(tmp_path / "edgeid-demo.mp4")) as video:
        pictures = [picture.to_ndarray(format="bgr24") for picture in video.decode()]
    assert len(pictures) == round(scene.DURATION_S * scene.FPS)
    green = [(abs(picture - np.array([110, 220, 80])).sum(2) < 50).sum() for picture in pictures]
    assert green[0] == 0
    assert green[60] > 300


def test_enrol_a_folder_list_it_and_forget_someone(tmp_path):
    for name, photo in {"Ada": ADA, "李明": STRANGER}.items():
        (tmp_path / "family" / name).mkdir(parents=True)
        shutil.copy(photo, tmp_path / "family" / name)
    (tmp_path / "family/Ada/notes.txt").write_text("notes")
    report = edgeid("enroll", "--folder", "family", cwd=tmp_path).stdout
    assert "Ada: 1 view added\n  used    family/Ada/collins.jpg\n" in report
    assert "  skipped family/Ada/notes.txt: neither a photo nor a video\n" in report
    assert [row["name"] for row in json.loads(edgeid("people", "--json").stdout)] == ["Ada", "李明"]
    assert edgeid("forget", "Ada").stdout == "Forgot Ada.\n"
    assert re.fullmatch(r"李明 +1 view +0 learnt +person-\w{8}\n", edgeid("people").stdout)


def test_a_file_gives_the_same_story_every_time_and_changes_nothing(visit, ada, tmp_path):
    before, runs = ada.path.read_bytes(), []
    for tracks in (tmp_path / "1.txt", tmp_path / "2.txt"):
        done = edgeid("run", "--source", visit, "--face-tracks", tracks, "--no-people")
        assert (done.returncode, done.stderr) == (0, "")
        events = events_in(done.stdout)
        runs.append(([(e["type"], e["frame"], e["name"]) for e in events], tracks.read_text()))
    assert runs[0] == runs[1]
    assert ada.path.read_bytes() == before
    assert len({event["id"] for event in events}) == len(events) == 6
    assert [e["reason"] for e in events if e["type"] == "left"] == ["lost", "ended"]
    for event in events:
        assert {"schema", "node", "track", "name", "person", "confidence", "box"} < event.keys()
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", event["time"])


def test_track_rows_are_in_source_pixels_counted_from_one(tmp_path):
    video, tracks = tmp_path / "large.mp4", tmp_path / "tracks.txt"
    scene.film(video, [scene.Walk(ADA, 0, 1, 0.5 + 0.5j, 0.6 + 0.5j, (40, 40))], 1, (960, 540))
    done = edgeid("run", "--source", video, "--face-tracks", tracks, "--size", "160x120")
    rows = np.loadtxt(tracks, delimiter=",")
    assert rows[:, 0].tolist() == list(range(1, 16))
    assert set(rows[:, 1]) == {events_in(done.stdout)[0]["track"]}
    assert rows[0, 2:4] - 1 + rows[0, 4:6] / 2 == pytest.approx([480, 270], abs=10)


def test_without_recognition_there_are_only_arrivals_and_departures(visit, ada):
    events = events_in(edgeid("run", "--source", visit, "--no-recognition").stdout)
    assert {(event["type"], event["name"]) for event in events} == {
        ("appeared", None),
        ("left", None),
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --source missing.mp4", "missing.mp4: no such file"),
        ("run --source corrupt.mp4", "corrupt.mp4: cannot be read as a video"),
        ("run --source empty.mp4", "empty.mp4: cannot be read as a video"),
        ("run --source people", "people: cannot be read as a video"),
        ("run --source clip.mp4 --config typo.toml", "unknown key 'sise'"),
        ("run --source clip.mp4 --config missing.toml", "missing.toml: No such file"),
        ("run --source clip.mp4 --mqtt localhost", "mqtt: expected mqtt://"),
        ("run --source clip.mp4 --models missing", "missing: no such model folder"),
        ("run --source clip.mp4 --events missing/e.jsonl", "missing/e.jsonl: cannot write"),
        ("run --source clip.mp4 --annotated out.txt", "out.txt: name a kind of video"),
        ("run --source clip.mp4 --annotated clip.mp4", "already an input"),
        ("run --source clip.mp4 --line door=0.5,0,0.5", "line 'door=0.5,0,0.5': it has 3 numbers"),
        ("run --source clip.mp4 --detections typo.toml", "typo.toml, line 1"),
        ("run --source clip.mp4 --detections missing.txt", "missing.txt: No such file"),
        ("report --since 1999-12-31", "expected 1 to 3700 days"),
        ("occupancy many", "expected a number of people"),
        ("run --source clip.mp4 --framing zone:stage", "no zone is called 'stage'"),
        ("run --source clip.mp4 --framed missing/f.mp4", "missing/f.mp4: cannot write"),
        ("run --source clip.mp4 --framed rtsp://a:pw@127.0.0.1:1/f", "1:1: cannot publish there"),
        ("run --source clip.mp4 --framed-size 641x480", "even sides"),
        ("track clip.mp4 --box 1,2,3", "expected X,Y,W,H"),
        ("track clip.mp4 --box 500,2,30,40", "outside the 160x120 picture"),
        ("run --size 64x48", "--size"),
        ("enroll Grace wall.png", "wall.png: no face found"),
        ("enroll Grace missing.jpg", "missing.jpg: no such file"),
        ("enroll --folder people", "no usable view of Nobody"),
        ("enroll Grace", "give NAME PATH"),
        ("forget Grace", "nobody called Grace"),
        ("models pull --from people", "yunet_n_dynamic.onnx: no such file"),
    ],
)
def test_bad_input_is_one_line_and_status_2_and_changes_nothing(
    command, cause, ada, visit, tmp_path
):
    shutil.copy(visit, tmp_path / "clip.mp4")
    (tmp_path / "corrupt.mp4").write_bytes(visit.read_bytes()[:2000])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "typo.toml").write_text('sise = "160x120"')
    Image.new("RGB", (200, 200), "beige").save(tmp_path / "wall.png")
    for name, photo in {"Grace": STRANGER, "Nobody": tmp_path / "wall.png"}.items():
        (tmp_path / "people" / name).mkdir(parents=True)
        shutil.copy(photo, tmp_path / "people" / name)

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    done = edgeid(*command.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert files() == before


def test_quick_commands_load_no_heavy_library():
    script = "import sys, edge.cli; edge.cli.main(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "people"], text=True).split()
    assert "edge.recognize.gallery" in loaded
    assert not {"numpy", "numba", "cv2", "av"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is stated for Linux")
def test_even_the_first_run_stays_under_250_mb(visit, ada, pack, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "nothing compiled"))
    events, _, peak_mb = measure(
        [BIN / "edgeid", "run", "--source", visit, "--models", pack.folder]
    )
    assert len(events) == 6
    assert peak_mb < 250
