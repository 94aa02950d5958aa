import numpy as np
import pytest

from edge.detect.given import GivenDetections
from edge.detect.people import Figure
from edge.errors import InputError
from edge.geometry import Box
from tests.stories import frame_of

ROW = "1,-1,101,41,60,200,0.9,-1,-1,-1"


def found(tmp_path, data):
    (tmp_path / "det.txt").write_bytes(data.encode() if isinstance(data, str) else data)
    frame = frame_of(np.zeros((480, 640, 3), "u1"))
    return GivenDetections(tmp_path / "det.txt").find(frame, [], now=False)


@pytest.mark.parametrize(
    "text",
    [
        ROW,
        f"\ufeff{ROW}\r\n\r\n,,,\r\n",
        f"frame,id,x,y,w,h,score\n# by hand\n2,-1,1,1,9,9,1\n{ROW}\n",
        ROW.replace(",", ", "),
        ROW.replace(",", "\t"),
        "1.0e+00,-1,101,41,60,200,0.9",
    ],
)
def test_rows_count_from_one_in_source_pixels_however_they_are_saved(tmp_path, text):
    assert found(tmp_path, text) == [Figure(Box(50, 20, 30, 100), 0.9)]


def test_a_box_with_no_score_is_sure_and_one_outside_the_picture_is_dropped(tmp_path):
    rows = "1,-1,1,1,20,40\n1,-1,99,1,20,40,-1\n"
    rows += "1,-1,900,1,20,40,1\n1,-1,9,9,0,0,1\n1,-1,1,1,1e300,1e-300"
    assert [figure.score for figure in found(tmp_path, rows)] == [1, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,-1,101,41,60", "it has 5 of the first 6 columns"),
        ("1,-1,left,41,60,200", "column 3, 'left', is not a number"),
        ("1,-1,101,41,inf,200", "column 5"),
        ("0,-1,101,41,60,200", "the frame is 0"),
        ("1,-1,101,41,-60,200", "the box is -60 by 200"),
        ("1;-1;101,5;41;60;200", "columns"),
    ],
)
def test_a_bad_row_is_named_with_the_expected_form(tmp_path, row, cause):
    with pytest.raises(InputError, match=rf"det\.txt, line 2: .*{cause}.*expected FRAME,ID,X,Y"):
        found(tmp_path, f"{ROW}\n{row}")


def test_utf_16_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        found(tmp_path, ROW.encode("utf-16"))
