import numpy as np
import pillow_heif
import pytest
from PIL import Image

from edge.demo import scene
from edge.enrol.enrolment import REPEAT, USED, Enrolment
from edge.enrol.pictures import CLIP_PICTURES, files_in, read_pictures
from edge.enrol.subject import AMBIGUOUS, UNLIKE
from edge.errors import InputError
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Person
from edge.recognize.remembered import load_vectors
from tests.enrol.photos import group_photo
from tests.stories import ADA, STRANGER, memory_of


@pytest.fixture
def enrol(gallery, pack):
    def enrol(*paths, name="Ada"):
        return Enrolment(gallery, pack).enrol({Person.named(name): files_in(paths)})[0]

    return enrol


@pytest.fixture
def all_are_ada(gallery, pack):
    def check():
        (views,) = load_vectors(gallery, Embedder(pack), cache=False).values()
        return (memory_of(pack, Ada=ADA).potentials(views[:, 0]) > 0.6).all()

    return check


def outcomes(report):
    return [outcome for counts in report.outcomes.values() for outcome in counts]


def _exif(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


def test_photos_as_phones_and_editors_save_them(tmp_path, enrol, all_are_ada):
    photos, portrait, turn = tmp_path / "photos", Image.open(ADA), Image.Transpose
    photos.mkdir()
    stored = [turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE]
    stored += [turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270]
    for orientation, transpose in enumerate(stored, start=2):
        portrait.transpose(transpose).save(photos / f"{orientation}.JPG", exif=_exif(orientation))
    for name, mode in {"a.png": "RGBA", "b.jpg": "CMYK", "c.jpg": "L", "d.webp": "RGB"}.items():
        portrait.convert(mode).save(photos / name)
    pillow_heif.from_pillow(portrait.transpose(turn.ROTATE_90)).save(
        photos / "phone.HEIC", exif=_exif(6)
    )
    Image.fromarray(np.asarray(portrait.convert("L")).astype("u2") * 257).save(photos / "deep.png")
    portrait.convert("P").save(photos / "palette.png")
    portrait.resize((4000, 4000)).save(photos / "large.jpg")
    portrait.crop((62, 50, 162, 174)).save(photos / "only the face.png")
    for litter in (".DS_Store", "Thumbs.db", "._2.JPG"):
        (photos / litter).write_bytes(b"\0" * 99)
    found = outcomes(enrol(photos))
    assert len(found) == 16
    assert set(found) <= {USED, REPEAT}
    assert all_are_ada()


def test_a_clip_gives_several_views(tmp_path, enrol, all_are_ada):
    scene.film(tmp_path / "a.mp4", [scene.Walk(ADA, 0.5, 3, 0.3 + 0.5j, 0.6 + 0.5j, (14, 24))], 3)
    assert 10 <= len(enrol(tmp_path / "a.mp4").views) <= 25
    assert all_are_ada()


def test_a_clip_of_no_stated_length_gives_no_more_pictures_than_another(tmp_path):
    for name in ("long.mp4", "long.h264"):
        scene.film(tmp_path / name, [], 60, (64, 48), 25)
        assert len(list(read_pictures(tmp_path / name))) == CLIP_PICTURES


def test_in_a_group_the_face_that_matches_is_taken_even_if_smaller(tmp_path, enrol, all_are_ada):
    group = group_photo(tmp_path / "group.png", (STRANGER, 0.5, 40), (ADA, 0.15, 20))
    assert outcomes(enrol(group, ADA)) == [USED, USED]
    assert all_are_ada()


def test_the_plain_subject_of_a_group_is_taken(tmp_path, enrol, all_are_ada):
    group = group_photo(tmp_path / "group.png", (ADA, 0.5, 40), (STRANGER, 0.15, 20))
    assert outcomes(enrol(group)) == [USED]
    assert all_are_ada()


def test_a_couple_is_skipped_until_one_of_them_is_known(tmp_path, enrol, all_are_ada):
    couple = [
        group_photo(tmp_path / "1.png", (STRANGER, 0.3, 30), (ADA, 0.7, 30)),
        group_photo(tmp_path / "2.png", (ADA, 0.3, 24), (STRANGER, 0.7, 24)),
    ]
    with pytest.raises(InputError, match=AMBIGUOUS):
        enrol(*couple)
    enrol(ADA)
    assert set(outcomes(enrol(*couple))) <= {USED, REPEAT}
    assert all_are_ada()


def test_a_face_can_be_chosen_by_its_place(tmp_path, gallery, pack, all_are_ada):
    files = {
        Person.named("Ada"): [group_photo(tmp_path / "1.png", (STRANGER, 0.3, 30), (ADA, 0.7, 30))]
    }
    with pytest.raises(InputError, match="has 2"):
        Enrolment(gallery, pack).enrol(files, face=3)
    Enrolment(gallery, pack).enrol(files, face=2)
    assert all_are_ada()


def test_somebody_elses_photo_in_the_folder_is_skipped(tmp_path, enrol, all_are_ada):
    second = group_photo(tmp_path / "ada.png", (ADA, 0.5, 16))
    assert outcomes(enrol(STRANGER, ADA, second)) == [UNLIKE, USED, USED]
    assert all_are_ada()


def test_two_people_under_one_name_are_pointed_out(enrol):
    assert not enrol(ADA).mixed
    assert enrol(STRANGER).mixed


def test_enrolling_again_adds_only_what_is_new(tmp_path, enrol, gallery):
    enrol(ADA)
    report = enrol(ADA, group_photo(tmp_path / "ada.png", (ADA, 0.5, 16)))
    assert outcomes(report) == [REPEAT, USED]
    assert [entry.views for entry in gallery.people()] == [2]


def test_a_face_that_has_another_name_is_pointed_out(enrol):
    assert enrol(ADA).resembles == enrol(STRANGER, name="Grace").resembles == []
    assert enrol(ADA, name="Twin").resembles == [Person.named("Ada")]


def test_each_bad_file_gets_its_reason_and_the_good_one_is_used(tmp_path, enrol):
    (tmp_path / "cut.jpg").write_bytes(ADA.read_bytes()[:3000])
    (tmp_path / "notes.txt").write_text("call the plumber\n" * 50)
    (tmp_path / "phone.HEIC").write_bytes(b"\0" * 99)
    Image.fromarray(np.zeros((90, 90), "u1")).save(tmp_path / "blank.png")
    Image.new("1", (16_000, 16_000)).save(tmp_path / "vast.png")
    expected = [
        "no face",
        "cannot be read",
        "neither a photo nor",
        "neither a photo nor",
        "megapixels",
        USED,
    ]
    for outcome, words in zip(outcomes(enrol(tmp_path, ADA)), expected, strict=True):
        assert words in outcome
