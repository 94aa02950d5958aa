"""`edgeid enroll`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from edge.arrays import Image
from edge.config import Config
from edge.enrol.enrolment import USED, Enrolment, Report, read_images
from edge.enrol.pictures import files_in, is_litter
from edge.errors import InputError
from edge.nets.cards import choose_pack
from edge.recognize.gallery import Gallery, Person


def enroll(arguments: Namespace, config: Config) -> None:
    if arguments.live or (arguments.face is not None and arguments.folder):
        raise InputError(
            "give NAME --live, NAME PATH... or --folder DIR (see `edgeid enroll --help`)"
        )
    loose: list[Path] = []
    if arguments.folder and arguments.name is None:
        files, loose = _by_subfolder(arguments.folder)
    elif arguments.paths and not arguments.folder:
        files = {Person.named(arguments.name): files_in(arguments.paths)}
    else:
        raise InputError("give NAME PATH... or --folder DIR (see `edgeid enroll --help`)")
    enrolment = Enrolment(Gallery(config.state_path), choose_pack(config.models, config.state_path))
    total = sum(map(len, files.values()))
    with tqdm(total=total, unit="file", leave=False, disable=None) as progress:

        def read(path: Path) -> Iterator[Image]:
            progress.update()
            return read_images(path)

        reports = enrolment.enrol(files, read, arguments.face)
    for report in reports:
        _print(report)
    for path in loose:
        print(f"skipped {path}: not in a person's subfolder")


def _by_subfolder(folder: Path) -> tuple[dict[Person, list[Path]], list[Path]]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    entries = [entry for entry in sorted(folder.iterdir()) if not is_litter(entry)]
    files: dict[Person, list[Path]] = {}
    for entry in filter(Path.is_dir, entries):
        files.setdefault(Person.named(entry.name), []).extend(files_in([entry]))
    if not files:
        raise InputError(f"{folder}: no subfolders; for one person, use `edgeid enroll NAME PATH`")
    return files, [entry for entry in entries if not entry.is_dir()]


def _print(report: Report) -> None:
    added = len(report.views)
    print(f"{report.person.name}: {added} view{'s' * (added != 1)} added")
    for path, outcomes in report.outcomes.items():
        verb, details = "used" if outcomes[USED] else "skipped", _details(outcomes)
        print(f"  {verb:7} {path}{': ' * bool(details)}{details}")
    for warning in report.summary()["warnings"]:
        print(f"  warning: {warning}")


def _details(outcomes: Counter[str]) -> str:
    if outcomes.total() == 1:
        return "".join(outcome for outcome in outcomes if outcome != USED)
    return "; ".join(
        f"{n} frame{'s' * (n > 1)}" + ("" if outcome == USED else f" skipped: {outcome}")
        for outcome, n in sorted(outcomes.items(), key=lambda item: item[0] != USED)
    )
