import pytest

from edge.count.shapes import Shape, parse


@pytest.mark.parametrize("text", ["Tür=0.5,0,0.5,1", " Tür = .5, 0 , 0.50,1, "])
def test_a_line_as_it_is_typed(text):
    assert parse("line", [text]) == [Shape("Tür", (0.5, 0.5 + 1j))]


def test_a_polygon_may_be_closed_and_a_mask_needs_no_name():
    assert parse("mask", ["0,0,1,0,1,1,0,0"]) == [Shape("", (0, 1, 1 + 1j))]


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("line", "0.5,0,0.5,1", "it has no name"),
        ("line", "door=0.5,0,0.5", "it has 3 numbers"),
        ("line", "door=0,5,0,0,5,1", "number 2, 5, is outside the frame"),
        ("line", "door=160,0,160,240", "number 1, 160, is outside the frame"),
        ("line", "door=0.5,0,half,1", "number 3, 'half', is not a number"),
        ("line", "door=nan,0,0.5,1", "number 1, nan"),
        ("line", "door=0.5,1,0.5,1", "its ends are the same"),
        ("line", "a\nb=0,0,1,1", "printable"),
        ("zone", "till=0,0,1,1", "it has 4 numbers"),
        ("zone", "till=0,0,1,0,1,1,0", "it has 7 numbers"),
        ("zone", "till=0,0,0.5,0.5,1,1", "it has no area"),
        ("zone", "till=0,0,1,1,1,0,0,1", "its edges cross"),
        ("zone", "till=" + "0," * 100_000, "more than 100 corners"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_named_with_its_place_and_the_expected_form(kind, text, cause):
    with pytest.raises(ValueError, match=rf"^{kind} '.*expected NAME=X1,Y1,X2,Y2") as error:
        parse(kind, [text])
    assert cause in str(error.value)


def test_two_lines_cannot_share_a_name():
    with pytest.raises(ValueError, match="another line has this name"):
        parse("line", ["door=0,0,1,1", "door=1,0,0,1"])
