"""`edgeid service install` and `edgeid service uninstall`."""

import logging
import os
import shutil
import subprocess
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from edge import private, settings
from edge.config import Config
from edge.errors import EdgeError
from edge.fleet.membership import read_token
from edge.folders import shipped
from edge.nets.cards import pulled_folder
from edge.service.layout import Layout, board
from edge.service.staging import staged

log = logging.getLogger(__name__)

USER = "edgeid"
COMPILE = "from edge.kernels import load_kernels; load_kernels()"


def install(arguments: Namespace, config: Config) -> None:
    layout = _layout(arguments)
    files = staged(layout, arguments.config)
    if arguments.fleet:
        read_token(arguments.fleet)
    if layout.running and not (find_spec("systemd") and find_spec("systemd.daemon")):
        raise EdgeError(
            "systemd-python is missing: `apt install python3-systemd`, and use install.sh"
        )
    uid, gid = _make_user(layout)
    for folder, owner, mode in (
        (layout.settings.parent, 0, 0o750),
        (layout.state, uid, 0o700),
        (layout.cache, uid, 0o755),
    ):
        folder.mkdir(parents=True, exist_ok=True)
        os.chown(folder, owner, gid)
        folder.chmod(mode)
    if layout.root == Path("/"):
        _compile(layout, uid, gid)
    for path, data in files.items():
        _put(path, data, 0o600 if path == layout.password else 0o640)
    _pull(layout, arguments)
    if arguments.fleet:
        _edgeid(layout, "fleet", "join", arguments.fleet)
    _put(layout.unit, layout.unit_text().encode(), 0o644)
    if board() == "jetson":
        _put(layout.drop_in, (shipped("systemd") / "jetson.conf").read_bytes(), 0o644)
    _link_command(layout)
    _systemctl(layout, "enable", layout.unit.name)
    if layout.running:
        _systemctl(layout, "daemon-reload")
        _systemctl(layout, "restart", layout.unit.name)
    print(
        f"{layout.name} {'is running' if layout.running else 'starts at the next boot'}. "
        f"Its settings are in {layout.settings}."
    )
    print("Next: sudo edgeid doctor, then sudo edgeid console")


def uninstall(arguments: Namespace, config: Config) -> None:
    layout = _layout(arguments)
    others = [unit for unit in layout.unit.parent.glob("edgeid*.service") if unit != layout.unit]
    if layout.unit.exists():
        _systemctl(layout, "disable", *["--now"] * layout.running, layout.unit.name)
    for path in (
        layout.unit,
        layout.drop_in,
        *[layout.settings, layout.password] * arguments.purge,
    ):
        path.unlink(missing_ok=True)
    if layout.running:
        _systemctl(layout, "daemon-reload")
    if not others:
        shutil.rmtree(layout.cache, ignore_errors=True)
    if others or not arguments.purge:
        print(f"Removed {layout.name}. The gallery stays in {layout.state}.")
        return
    for folder in filter(Path.exists, (layout.state, layout.settings.parent)):
        shutil.rmtree(folder)
    if layout.command.is_symlink():
        layout.command.unlink()
    if layout.users.exists():
        _run("userdel", "--prefix", layout.root, USER)
        layout.users.unlink()
    print(f"Removed {layout.name}, its gallery, its settings and its user.")


def _layout(arguments: Namespace) -> Layout:
    if os.geteuid():
        raise EdgeError("this needs root: use sudo")
    if not (shutil.which("systemctl") and shutil.which("systemd-sysusers")):
        raise EdgeError("this machine has no systemd; use `edgeid run`")
    return Layout(arguments.root.resolve(), arguments.instance)


def _make_user(layout: Layout) -> tuple[int, int]:
    _put(layout.users, (shipped("systemd") / "edgeid.sysusers").read_bytes(), 0o644)
    _run("systemd-sysusers", f"--root={layout.root}", layout.users.name)
    rows = (line.split(":") for line in layout.at("/etc/passwd").read_text().splitlines())
    return next((int(row[2]), int(row[3])) for row in rows if row[0] == USER)


def _compile(layout: Layout, uid: int, gid: int) -> None:
    """As the service's user, which also shows that it can read this installation."""
    print("Compiling. On a Pi this takes a few minutes.", flush=True)
    env = {"NUMBA_CACHE_DIR": str(layout.cache)}
    try:
        _run(sys.executable, "-c", COMPILE, user=uid, group=gid, extra_groups=[], env=env, cwd="/")
    except (EdgeError, PermissionError) as error:
        raise EdgeError(
            f"the user {USER} cannot run {sys.executable} ({error}); install with install.sh, "
            "which uses /opt/edgeid"
        ) from error


def _pull(layout: Layout, arguments: Namespace) -> None:
    wanted = not (arguments.models or settings.read(layout.settings).get("models"))
    if arguments.origin or (wanted and not pulled_folder(layout.state).exists()):
        try:
            _edgeid(
                layout, "models", "pull", *["--from", arguments.origin] * bool(arguments.origin)
            )
        except EdgeError as error:
            if arguments.origin:
                raise
            log.warning("%s. The bundled pack serves until `sudo edgeid models pull`", error)


def _link_command(layout: Layout) -> None:
    script = Path(sys.executable).with_name("edgeid")
    if (
        script.exists()
        and script != layout.command
        and (layout.command.is_symlink() or not layout.command.exists())
    ):
        layout.command.parent.mkdir(parents=True, exist_ok=True)
        layout.command.unlink(missing_ok=True)
        layout.command.symlink_to(script)


def _put(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    private.write(path, data)
    path.chmod(mode)


def _edgeid(layout: Layout, *words: object) -> None:
    env = os.environ | {"CREDENTIALS_DIRECTORY": str(layout.settings.parent)}
    places = "--config", layout.settings, "--state-dir", layout.state
    print(_run(sys.executable, "-m", "edge", *words, *places, env=env), end="")


def _systemctl(layout: Layout, *words: str) -> None:
    _run("systemctl", *[f"--root={layout.root}"] * (not layout.running), *words)


def _run(*words: object, **options: Any) -> str:
    done = subprocess.run(
        list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, text=True, **options
    )
    if done.returncode:
        raise EdgeError(
            (done.stderr.strip() or f"{words[0]} failed").splitlines()[-1].removeprefix("edgeid: ")
        )
    return str(done.stdout)
