"""The commands and their options. An option that is also a setting has the setting's name."""

import argparse
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

from edge import __version__

OVERVIEW = """\
EdgeID makes a small camera know who is there, and says so over MQTT.

  edgeid demo                       see it work, with no camera or broker
  edgeid models pull                get the more accurate models (optional)
  edgeid enroll Ada photos/ada/     teach it a face
  edgeid run --source clip.mp4      print who appears, is named and leaves
  edgeid run --mqtt mqtt://broker   the same from the first camera, on MQTT
"""
STATUS = """\
`edgeid COMMAND --help` explains a command. Options go after the command.
Exit status: 0 done, 1 failed, 2 bad usage, configuration or input.
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(**options, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"edgeid: {message} (see `{self.prog} --help`)\n")

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, extra = self.parse_known_args(args, namespace)
        if extra:  # only the first is quoted: its value may be an address with a password
            shown = "an address" if "://" in extra[0] else extra[0]
            self.error(f"unrecognised argument: {shown}")
        return arguments


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="edgeid", description=OVERVIEW, epilog=STATUS)
    parser.add_argument("--version", action="version", version=f"edgeid {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_demo(commands)
    _add_run(commands)
    _add_track(commands)
    _add_status(commands)
    _add_counts(commands)
    _add_gallery(commands)
    _add_models(commands)
    return parser


def _command(
    commands: Any, name: str, handler: str, summary: str, details: str = "", *examples: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.\n\n{details}",
        epilog="\n  edgeid ".join(("examples:", *examples)) if examples else None,
    )
    parser.set_defaults(handler=handler)
    add = parser.add_argument_group("settings").add_argument
    add("--config", metavar="FILE", type=Path, help="TOML settings; a flag beats the file")
    add("--state-dir", metavar="DIR", help="where the gallery and the pulled models are kept")
    add("--models", metavar="bundled|DIR", help="default: the pulled pack if any, else bundled")
    return parser


def _add_demo(commands: Any) -> None:
    add = _command(
        commands,
        "demo",
        "demo:demo",
        "show the whole job on a built-in scene",
        "It enrols one person in a gallery of its own, then names her, counts her across a line\n"
        "and leaves a stranger unknown. The scene is composed from two public-domain portraits.",
    ).add_argument
    add("--annotated", metavar="FILE", help="the video to write (default: edgeid-demo.mp4)")


def _add_run(commands: Any) -> None:
    add = _command(
        commands,
        "run",
        "run:run",
        "watch a camera or a video, and tell who is there",
        "The events are appeared, identified, unknown, retracted, crossed, entered, exited and\n"
        "left. A file is read as fast as possible, and changes nothing that is stored. Ctrl-C\n"
        "ends the run cleanly. Lines, zones and masks are in fractions of the frame, and may\n"
        "repeat. On a line drawn from top to bottom, `in` is from left to right.",
        "run --source clip.mp4 --annotated named.mp4",
        "run --capture-size 1920x1080 --framing follow:Ada --framed virtualcam",
        "run --line door=0.5,0,0.5,1 --zone till=0,0.5,0.3,0.5,0.3,1,0,1 --no-recognition",
        "run --source rtsp://user:password@camera/stream --node hall --mqtt mqtt://localhost",
    ).add_argument
    add("--source", metavar="S", help="webcam[:N] (default), /dev/videoN, a URL or a video file")
    add("--size", choices=("320x240", "160x120"), help="analysis size (default: 320x240)")
    add("--capture-size", metavar="WxH", help="the size asked of a webcam (default: 640x480)")
    add("--realtime", action="store_const", const=True, help="treat a file as a camera")
    add("--node", metavar="NAME", help="this camera's name in topics (default: the host name)")
    add("--mqtt", metavar="URL", help="mqtt:// or mqtts://, then [USER:PASSWORD@]HOST[:PORT]")
    add("--events", metavar="FILE|-", help="events as JSON Lines (default for a file source: -)")
    add("--face-tracks", metavar="FILE", help="each frame's face boxes, as MOTChallenge rows")
    add("--people-tracks", metavar="FILE", help="each frame's body boxes, as MOTChallenge rows")
    add("--detections", metavar="FILE", help="take person boxes from a MOTChallenge file")
    many: dict[str, Any] = {"action": "append"}
    add("--line", dest="lines", **many, metavar="NAME=X1,Y1,X2,Y2", help="count who crosses it")
    add("--zone", dest="zones", **many, metavar="NAME=X1,Y1,...", help="a polygon: who is in it")
    add("--mask", dest="masks", **many, metavar="X1,Y1,...", help="a polygon to ignore")
    add("--staff", **many, metavar="NAME", help="leave this enrolled person out of the counts")
    add("--framing", metavar="MODE", help="group (default), largest, follow:NAME, zone:NAME or off")
    add(
        "--framed", metavar="OUT", help="the framed picture: a video file, rtsp://... or virtualcam"
    )
    add("--framed-size", metavar="WxH", help="its size (default: the source's)")
    add("--crops", metavar="FILE", help="each frame's framing window, as x,y,w,h in source pixels")
    add("--positions", metavar="FILE|-|mqtt", help="each frame's tracks, as JSON")
    add("--annotated", metavar="FILE", help="the video with boxes, names, shapes and the window")
    add("--subtitles", metavar="FILE", help="who is on screen when, as SRT")
    off: dict[str, Any] = {"action": "store_const", "const": False}
    add("--no-recognition", dest="recognition", **off, help="compute no face templates")
    add("--no-learning", dest="learning", **off, help="name people from enrolled views alone")
    add("--no-people", dest="people", **off, help="track faces only, for less CPU")


def _add_track(commands: Any) -> None:
    add = _command(
        commands,
        "track",
        "track:track",
        "follow any object through a video, from its first box",
        "It prints one x,y,w,h line a frame, in 0-based pixels: the given box first, and its best\n"
        "guess while the object is lost.",
        "track street.mp4 --box 70,51,107,87",
    ).add_argument
    add("video", metavar="VIDEO", type=Path, help="a video file")
    add("--box", metavar="X,Y,W,H", required=True, help="the object in the first frame")


def _add_status(commands: Any) -> None:
    add = _command(
        commands,
        "status",
        "status:status",
        "show whom the running daemon sees, and why a face is unnamed",
        "It also lists the last unnamed faces that have left. With no daemon, the status is 1.",
    ).add_argument
    add("--json", action="store_true", help="print a JSON list, with an object for each daemon")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected YYYY-MM-DD, not {text[:20]!r}") from None


def _add_counts(commands: Any) -> None:
    add = _command(
        commands,
        "report",
        "report:report",
        "show the footfall of each line and zone, in local time",
        "By default it prints today by hour, and the last 14 days by day. A time when the camera\n"
        "was not watching is a gap, not a zero.",
        "report --by day --since 2027-01-01 --csv january.csv --chart january.svg",
    ).add_argument
    add("--by", choices=("hour", "day"), help="only this table (default for a file: hour)")
    add("--since", metavar="YYYY-MM-DD", type=_day, help="the first day")
    add("--until", metavar="YYYY-MM-DD", type=_day, help="the last day (default: today)")
    add("--node", metavar="NAME", help="only this camera")
    add("--csv", metavar="FILE|-", help="write CSV instead of a table")
    add("--chart", metavar="FILE|-", help="write an SVG chart instead of a table")
    add = _command(
        commands,
        "occupancy",
        "report:occupancy",
        "show or correct how many people are inside, by the counting lines",
        "A running daemon takes the correction within a second.",
        "occupancy 4",
    ).add_argument
    add("inside", metavar="N", nargs="?", help="the true number")
    add("--node", metavar="NAME", help="the camera, if several share the state folder")


def _add_gallery(commands: Any) -> None:
    add = _command(
        commands,
        "enroll",
        "enroll:enroll",
        "teach it a face, from photos, clips or folders",
        "Three photos in different light, or a short clip from the camera itself, work well.\n"
        "Enrolling a name again adds to that person. If anybody gets no usable view, nothing\n"
        "changes. A running daemon picks the change up by itself.",
        "enroll Ada photos/ada/ hallway.mp4",
        "enroll --folder family/",
    ).add_argument
    add("name", metavar="NAME", nargs="?", help="the name, as events should give it")
    add("paths", metavar="PATH", nargs="*", type=Path, help="a photo, a clip or a folder of them")
    add("--folder", metavar="DIR", type=Path, help="one subfolder a person, named after them")
    add = _command(commands, "people", "people:people", "list who is enrolled").add_argument
    add("--json", action="store_true", help="print a JSON list")
    summary = "erase a person's pictures and templates"
    examples = "forget Ada", "forget Ada --learnt", "forget --learnt"
    add = _command(commands, "forget", "people:forget", summary, "", *examples).add_argument
    add("name", metavar="NAME", nargs="?", help="their name, or their id")
    add("--learnt", action="store_true", help="only what was learnt on site; of all, with no NAME")


def _add_models(commands: Any) -> None:
    group = commands.add_parser("models", help="install or list model packs")
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add = _command(
        actions,
        "pull",
        "models:pull",
        "install the pretrained pack, which names more people than the bundled one",
        "About 7 MB come from the models' makers, and are checked against pinned checksums.\n"
        "Nobody needs to be enrolled again.",
    ).add_argument
    add("--from", dest="origin", metavar="DIR", help="a folder, or a URL, with the makers' files")
    _command(actions, "list", "models:list_packs", "list the packs, and mark the one in use")
