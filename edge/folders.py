"""Where settings, state and the files that ship with EdgeID are."""

import os
from pathlib import Path

import platformdirs

from edge.errors import EdgeError

SERVICE_SETTINGS, SERVICE_STATE = Path("/etc/edgeid"), Path("/var/lib/edgeid")
STORED = (
    *("gallery.sqlite3", "counts.sqlite3", "history.sqlite3", "outbox.sqlite3"),
    *("settings.json", "tokens.json", "fleet.json"),
)
_PACKAGE = Path(__file__).resolve().parent


def shipped(name: str) -> Path:
    """A top-level folder of the repository, which a wheel carries inside the package."""
    inside = _PACKAGE / "shipped" / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def _folder(systemd_variable: str, users: Path) -> Path:
    given = os.environ.get(systemd_variable)
    return Path(given.split(":")[0]) if given else users


def settings_file() -> Path:
    users = platformdirs.user_config_path("edgeid")
    return _folder("CONFIGURATION_DIRECTORY", users) / "edgeid.toml"


def state() -> Path:
    return _folder("STATE_DIRECTORY", platformdirs.user_state_path("edgeid"))


def use_service(*, insist: bool) -> None:
    """Where the service is installed, make its folders the default ones."""
    if "STATE_DIRECTORY" in os.environ or not (
        SERVICE_SETTINGS.is_dir() and SERVICE_STATE.is_dir()
    ):
        return
    if not os.access(SERVICE_STATE, os.R_OK | os.X_OK):
        if not insist:
            return
        raise EdgeError(
            f"{SERVICE_STATE} belongs to the service: use sudo, or "
            "--state-dir for a folder of yours"
        )
    os.environ["STATE_DIRECTORY"] = str(SERVICE_STATE)
    os.environ["CONFIGURATION_DIRECTORY"] = str(SERVICE_SETTINGS)
    os.environ["CREDENTIALS_DIRECTORY"] = str(SERVICE_SETTINGS)
