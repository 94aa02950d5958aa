import re
import shutil
import subprocess

import pytest

from edge.demo.scene import Walk
from edge.publish.subtitles import Subtitles
from tests.commands import edgeid
from tests.stories import ADA, STRANGER, Story, memory_of

LEFT, MIDDLE, RIGHT = 0.25 + 0.5j, 0.5 + 0.5j, 0.75 + 0.5j
CLOCK = r"(\d\d):(\d\d):(\d\d),(\d\d\d)"


def cues_in(text):
    def seconds(h, m, s, ms):
        return 3600 * int(h) + 60 * int(m) + int(s) + int(ms) / 1000

    cues = re.findall(rf"(\d+)\n{CLOCK} --> {CLOCK}\n(.+?)\n\n", text, re.S)
    assert [int(cue[0]) for cue in cues] == list(range(1, text.count("\n\n") + 1))
    return [(seconds(*cue[1:5]), seconds(*cue[5:9]), cue[9]) for cue in cues]


def subtitled(story):
    subtitles = Subtitles()
    parts = [subtitles.cues(*step) for step in zip(story.frames, story.results, strict=True)]
    return parts, subtitles.cues(None, story.pipeline.interrupt("ended"))


def about(*cues):
    return [(pytest.approx(a, abs=0.25), pytest.approx(b, abs=0.25), text) for a, b, text in cues]


def test_each_cue_lists_everybody_on_screen_from_when_they_came(bundled):
    story = Story(bundled, memory_of(bundled, Ada=ADA, Grace=STRANGER))
    story.play([Walk(ADA, 1, 4, LEFT, LEFT + 0.1), Walk(STRANGER, 3, 6, RIGHT, RIGHT + 0.1)], 8)
    parts, end = subtitled(story)
    assert not any(parts)
    assert cues_in(end.decode()) == about((1, 3, "Ada"), (3, 4, "Ada\nGrace"), (4, 6, "Grace"))


def test_a_cut_to_another_face_in_the_same_place_ends_the_cue(pack):
    story = Story(pack, memory_of(pack, Ada=ADA, Grace=STRANGER))
    story.play([Walk(ADA, 0, 2, LEFT, MIDDLE), Walk(STRANGER, 2, 5, MIDDLE, RIGHT)], 5)
    assert cues_in(subtitled(story)[1].decode()) == about((0, 2, "Ada"), (2, 5, "Grace"))


def test_a_long_run_writes_as_it_goes_and_keeps_a_long_stay_in_one_cue(bundled):
    walks = [Walk(ADA, 0, 2, LEFT, MIDDLE), Walk(ADA, 6, 50, LEFT, MIDDLE)]
    parts, end = subtitled(Story(bundled).play(walks, 50, fps=5))
    assert cues_in(b"".join(parts).decode()) == about((0, 2, "Ada"))
    assert cues_in(b"".join([*parts, end]).decode())[1:] == about((6, 50, "Ada"))


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on PATH")
def test_ffmpeg_reads_the_file_and_finds_no_markup_in_a_name(visit, tmp_path):
    assert edgeid("enroll", r"<i>Zoë</i> {\an8} -->", ADA).returncode == 0
    srt = tmp_path / "who.srt"
    assert edgeid("run", "--source", visit, "--subtitles", srt).returncode == 0
    ((start, stop, text),) = cues_in(srt.read_text("utf-8"))
    assert (start, stop) == pytest.approx((0.2, 2.2), abs=0.25)
    convert = ["ffmpeg", "-v", "error", "-i", srt, "-f", "ass", "-"]
    read = subprocess.run(convert, capture_output=True, check=True).stdout.decode()
    assert read.strip().endswith(f",,{text}")
    assert "Zoë" in text
