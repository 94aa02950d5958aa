import pytest

from edge import folders, settings
from edge.errors import InputError


def load(tmp_path, data, **flags):
    (tmp_path / "edgeid.toml").write_bytes(data)
    return settings.load(tmp_path / "edgeid.toml", flags)


def test_a_flag_beats_the_file_and_the_file_beats_the_default(tmp_path):
    config = load(tmp_path, b'node = "hall"\nsize = "160x120"', node="porch")
    assert (config.node, config.analysis_px, config.recognition) == (
        "porch",
        (160, 120),
        True,
    )


def test_the_default_file_is_read_when_it_exists(tmp_path):
    assert settings.load(None, {}).state_path == tmp_path / "state"
    folders.settings_file().parent.mkdir()
    folders.settings_file().write_text('node = "hall"')
    assert settings.load(None, {}).node == "hall"


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    config = load(tmp_path, '# é\r\nnode = "Büro"\r\nleft_after_s = 3\r\n'.encode("utf-8-sig"))
    assert (config.node, config.left_after_s) == ("Büro", 3)


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    config = load(tmp_path, b'state_dir = "s"\nevents = "-"\nsource = "rtsp://cam/a"')
    assert (config.state_path, config.events) == (tmp_path / "s", "-")
    assert config.source == "rtsp://cam/a"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'sorce = "webcam"', "unknown key 'sorce'; did you mean source"),
        (b"[camera]\nsize = 1", "unknown key 'camera'"),
        (b'size = "640x480"', "size: .*640x480"),
        (b'recognition = "no"', "recognition: Expected `bool`"),
        (b"left_after_s = nan", "left_after_s"),
        (b'node = "a/#"', "node: expected"),
        (b'capture_size = "big"', "capture_size: expected WIDTHxHEIGHT"),
        (b'lines = ["door=0.5,0,0.5"]', "line 'door=0.5,0,0.5': it has 3 numbers; expected NAME="),
        (b"[lines]\ndoor = [0.5, 0, 0.5, 1]", "lines: .*write a list such as .*NAME=X1"),
        (b'doors = ["front"]', "doors: no line is called 'front'"),
        (b'occupancy_reset = "3am"', "occupancy_reset: expected HH:MM"),
        (b"\nnode = hall", "not valid TOML.*line 2"),
        ('node = "hall"'.encode("utf-16"), "save it as UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 2_000_000, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_file(tmp_path, data, message):
    with pytest.raises(InputError, match=f"edgeid.toml: .*{message}"):
        load(tmp_path, data)
