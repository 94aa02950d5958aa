"""Fetching, verifying, converting and installing the pretrained pack."""

import shutil
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

import msgspec
from tqdm import tqdm

from edge import private
from edge.errors import EdgeError, InputError
from edge.nets.cards import Download, Pack, pulled_folder, read_pack, sha256
from edge.nets.convert import CONVERTERS

MAX_DOWNLOAD_BYTES = 64 << 20
TIMEOUT_S = 30


def pull(manifest: Pack, state_dir: Path, origin: str | None = None) -> Pack:
    """Install the manifest's models from their makers, or from a folder or URL that has the files.

    The installed pack is a symbolic link, moved only once the new folder is whole.
    """
    files = {name: manifest.read(name) for name in manifest.embedder.aids.values()}
    for card in (card for card in manifest.cards if card.downloads):
        model = CONVERTERS[card.converter](*(_fetch(item, origin) for item in card.downloads))
        files[card.file] = model
        installed = msgspec.structs.replace(card, sha256=sha256(model))
        files[f"{card.name}.toml"] = msgspec.toml.encode(installed)
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    link = pulled_folder(state_dir)
    if link.exists() and not link.is_symlink():
        raise InputError(f"{link}: this was not made by `edgeid models pull`; move it away first")
    previous = link.resolve()
    folder = Path(tempfile.mkdtemp(prefix="models-", dir=state_dir))
    try:
        private.adopt(folder)
        for name, data in files.items():
            private.write(folder / name, data)
        (folder / "link").symlink_to(folder.name)
        private.adopt(folder / "link")
        (folder / "link").replace(link)
    except BaseException:
        shutil.rmtree(folder)
        raise
    if previous.parent == state_dir.resolve() and previous.name.startswith("models-"):
        shutil.rmtree(previous, ignore_errors=True)
    return read_pack(link)


def _fetch(item: Download, origin: str | None) -> bytes:
    name = item.url.rpartition("/")[2]
    place = item.url if origin is None else f"{origin.rstrip('/')}/{name}"
    remote = place.startswith(("http://", "https://"))
    if not remote and not Path(place).is_file():
        raise InputError(f"{place}: no such file")
    data = _download(place, name) if remote else Path(place).read_bytes()
    if sha256(data) != item.sha256:
        fault = EdgeError if remote else InputError
        raise fault(f"{name}: the checksum is not the pinned one; nothing was installed")
    return data


def _download(url: str, name: str) -> bytes:
    data = bytearray()
    try:
        with (
            urllib.request.urlopen(url, timeout=TIMEOUT_S) as response,
            tqdm(desc=name, total=response.length, unit="B", unit_scale=True) as progress,
        ):
            while block := response.read(1 << 16):
                data += block
                progress.update(len(block))
                if len(data) > MAX_DOWNLOAD_BYTES:
                    raise EdgeError(f"{name}: the download is over {MAX_DOWNLOAD_BYTES >> 20} MB")
    except (OSError, HTTPException, ValueError) as error:
        raise EdgeError(
            f"cannot download {name}: {error} (with no network, use --from DIR)"
        ) from error
    return bytes(data)
