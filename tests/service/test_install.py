"""Installing into an image's root. Nothing here touches the machine's own services."""

import os
import re
import shutil
import subprocess

import pytest

from edge import settings
from edge.folders import shipped
from tests.commands import edgeid, settings_file
from tests.stories import ADA

needs_systemd = pytest.mark.skipif(
    os.geteuid() or not shutil.which("systemd-analyze"),
    reason="this needs root and systemd's tools",
)


@pytest.mark.parametrize("board", ["pi-zero-2w", "pi-4", "pi-5", "jetson"])
def test_each_boards_settings_load_and_keep_the_console_on_loopback(board):
    assert (
        settings.load(shipped("firmware_config") / board / "edgeid.toml", {}).console_host
        == "127.0.0.1"
    )


@needs_systemd
def test_install_is_repeatable_hardened_and_undone_by_uninstall(tmp_path):
    root, file = (
        tmp_path / "root",
        settings_file(tmp_path, models="bundled", mqtt="mqtt://node:s3:cr@t@broker"),
    )
    unit, state = root / "etc/systemd/system/edgeid.service", root / "var/lib/edgeid"
    assert edgeid("service", "install", "--root", root, "--config", file).returncode == 0
    assert edgeid("enroll", "Ada", ADA, "--state-dir", state).returncode == 0
    assert edgeid("service", "install", "--root", root).returncode == 0
    assert (state / "gallery.sqlite3").stat().st_uid == state.stat().st_uid != 0
    assert (root / "etc/systemd/system/multi-user.target.wants/edgeid.service").is_symlink()
    password = root / "etc/edgeid/mqtt-password"
    assert (password.read_text(), password.stat().st_mode & 0o777) == ("s3:cr@t", 0o600)
    assert settings.read(root / "etc/edgeid/edgeid.toml")["mqtt"] == "mqtt://node@broker"
    for each in (unit, shipped("systemd") / "edgeid.service"):
        verified = subprocess.run(
            ["systemd-analyze", "verify", "--recursive-errors=no", each],
            capture_output=True,
            text=True,
        )
        assert (verified.returncode, verified.stderr) == (0, "")
        report = subprocess.check_output(
            ["systemd-analyze", "security", "--offline=true", each], text=True
        )
        assert float(re.search(r"level for \S+ ([\d.]+)", report)[1]) <= 2.5
    assert edgeid("service", "uninstall", "--root", root).returncode == 0
    assert (unit.exists(), (state / "gallery.sqlite3").exists()) == (False, True)
    assert edgeid("service", "uninstall", "--purge", "--root", root).returncode == 0
    assert not state.exists()
    assert "edgeid" not in (root / "etc/passwd").read_text()


@needs_systemd
def test_bad_settings_install_nothing(tmp_path):
    done = edgeid(
        "service",
        "install",
        "--root",
        tmp_path / "root",
        "--config",
        settings_file(tmp_path, size=1),
    )
    assert (done.returncode, (tmp_path / "root").exists()) == (2, False)


@needs_systemd
def test_a_second_camera_gets_its_own_unit_and_settings_on_the_same_gallery(tmp_path):
    root, units = tmp_path / "root", tmp_path / "root/etc/systemd/system"
    for flags, node in (([], "hall"), (["--instance", "porch"], "porch")):
        file = settings_file(tmp_path, models="bundled", node=node, source=f"rtsp://{node}/")
        assert (
            edgeid("service", "install", "--root", root, "--config", file, *flags).returncode == 0
        )
    for unit, node in (("edgeid", "hall"), ("edgeid-porch", "porch")):
        text = (units / f"{unit}.service").read_text()
        assert settings.read(root / re.search(r"--config /(\S+)", text)[1])["node"] == node
        assert "\nStateDirectory=edgeid\n" in text
    assert edgeid("service", "uninstall", "--root", root, "--instance", "porch").returncode == 0
    assert [path.name for path in units.glob("*.service")] == ["edgeid.service"]
