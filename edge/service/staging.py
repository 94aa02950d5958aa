"""The service's settings: from the owner's one file, with its secrets moved out."""

from pathlib import Path
from urllib.parse import quote

import msgspec

from edge import settings
from edge.errors import InputError
from edge.folders import SERVICE_SETTINGS, shipped
from edge.mqtt.access import Access
from edge.service.layout import Layout, board


def staged(layout: Layout, given: Path | None) -> dict[Path, bytes]:
    """The files to write, once everything has been checked."""
    first = shipped("firmware_config") / board() / "edgeid.toml"
    source = given or (layout.settings if layout.settings.exists() else first)
    raw = settings.read(source)
    config = settings.load(source, {})
    if "state_dir" in raw:
        raise InputError(f"{source}: state_dir: the service's is fixed; remove this key")
    if layout.instance and not {"node", "source"} <= raw.keys():
        raise InputError("a further camera needs --config FILE, with its own `node` and `source`")
    files = {} if layout.password.exists() else {layout.password: b""}
    if source.resolve() == layout.settings.resolve() and layout.root != Path("/"):
        return files
    access, placed = Access.of(config), settings.located(raw, source.absolute().parent)
    placed.pop("mqtt_password_file", None)
    if access and access.password:
        url, files[layout.password] = access.url, access.password.encode()
        placed["mqtt"] = f"{url.scheme}://{quote(url.user or '', safe='')}@{url.rest}"
    for key in placed.keys() & settings.SECRET_FILE_KEYS:
        name = f"{layout.name}-{key.removeprefix('mqtt_')}.pem"
        files[layout.settings.with_name(name)] = Path(placed[key]).read_bytes()
        placed[key] = str(SERVICE_SETTINGS / name)
    # Rewriting it loses its comments, so it is copied if nothing had to change.
    return files | {
        layout.settings: source.read_bytes() if placed == raw else msgspec.toml.encode(placed)
    }
