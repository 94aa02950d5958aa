import io
import json
import zipfile
from contextlib import closing

import pytest

from edge import archive
from edge.config import Config
from edge.count.ledger import Ledger, Watch
from edge.count.totals import Count
from edge.errors import InputError
from edge.node import saved
from edge.recognize.gallery import Gallery
from tests.commands import edgeid, settings_file
from tests.stories import STRANGER


@pytest.fixture
def members(ada):
    archive.export(Config(), file := io.BytesIO())
    with zipfile.ZipFile(file) as exported:
        return {name: exported.read(name) for name in exported.namelist()}


def restore(members, folder):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return archive.restore(Config(state_dir=str(folder)), file, "backup")


def test_a_backup_carries_people_settings_and_totals_but_no_password(ada, tmp_path, visit):
    settings_file(tmp_path, lines=["door=0.5,0,0.5,1"], rotate=180, mqtt="mqtt://a:s3cr3t@broker")
    with closing(Ledger(ada.path.parent)) as ledger, ledger.transaction(write=True):
        ledger.add("hall", [Count(1.8e9, "in", "door", 7)])
        ledger.note([Watch("hall", "line", "door", 1.8e9, 1.8e9 + 9, True)])
    assert edgeid("export", file := tmp_path / "backup").returncode == 0
    assert file.stat().st_mode & 0o077 == 0
    assert b"s3cr3t" not in zipfile.ZipFile(file).read("edgeid.json")
    other = settings_file(tmp_path, state_dir="other", rotate=90).parent / "other"
    edgeid("enroll", "Grace", STRANGER)
    assert "keeps its own: rotate" in edgeid("import", file).stdout
    assert "0 new views" in edgeid("import", file).stdout
    assert [(p.person.name, p.views) for p in Gallery(other).people()] == [("Ada", 1), ("Grace", 1)]
    assert saved.applied(Config(state_dir=str(other))).lines == ("door=0.5,0,0.5,1",)
    with closing(Ledger(other)) as ledger, ledger.transaction():
        assert [count.people for count in ledger.lifetime("hall")] == [7]
    settings_file(tmp_path, state_dir="other")
    assert '"name": "Ada"' in edgeid("run", "--source", visit).stdout


def test_an_archive_writes_nothing_outside_and_sets_no_path_or_address(members, tmp_path):
    manifest = json.loads(members["edgeid.json"])
    manifest["settings"] = {
        "events": str(tmp_path / "x"),
        "mqtt": "mqtt://x",
        "remote_commands": True,
    }
    strays = {
        "../escaped": b"x",
        str(tmp_path / "absolute"): b"x",
        "edgeid.json": json.dumps(manifest),
    }
    assert restore(members | strays, tmp_path / "new/state").settings == []
    assert [path.name for path in (tmp_path / "new").rglob("*")] == ["state", "gallery.sqlite3"]
    assert not (tmp_path / "absolute").exists()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m, view: m | {view: m[view][:-500]}, "damaged"),
        (lambda m, view: m | {view: bytes(50 << 20)}, "is over"),
        (lambda m, view: m | {"edgeid.json": b" " * (40 << 20)}, "is over"),
        (lambda m, view: m | {"edgeid.json": b'{"format": 2}'}, "upgrade"),
        (lambda m, view: m | {"edgeid.json": b'{"a":' * 50_000}, "not an EdgeID export"),
        (
            lambda m, view: m | {"edgeid.json": m["edgeid.json"].replace(b'"ada-', b'"../')},
            "not an",
        ),
        (lambda m, view: {view: m[view]}, "not an EdgeID export"),
    ],
)
def test_a_bad_archive_is_refused_and_imports_nothing(members, tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        restore(edit(members, next(iter(members))), tmp_path / "new")
    assert Gallery(tmp_path / "new").people() == []
