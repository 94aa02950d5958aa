"""The commands that watch, or tell what was seen."""

from pathlib import Path
from typing import Any

from edge.cli.parser.common import add_node, command, count, day


def add_demo(commands: Any) -> None:
    add = command(
        commands,
        "demo",
        "demo:demo",
        "show the whole job on a built-in scene",
        "It enrols one person in a gallery of its own, then names her, counts her across a line\n"
        "and leaves a stranger unknown. The scene is composed from two public-domain portraits.",
    ).add_argument
    add("--annotated", metavar="FILE", help="the video to write (default: edgeid-demo.mp4)")
    add_console(add)


def add_console(add: Any) -> None:
    add("--console", action="store_const", const=True, help="serve the web console")
    add("--console-port", metavar="N", type=int, help="its port (default: 8420)")
    add(
        "--console-host",
        metavar="ADDRESS",
        help="0.0.0.0 opens it to the network (default: loopback)",
    )


def add_run(commands: Any) -> None:
    add = command(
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
    add(
        "--source",
        metavar="S",
        help="picamera[:N], jetson[:N], webcam[:N], /dev/videoN, a URL or a video file "
        "(default: the first camera)",
    )
    add("--size", choices=("320x240", "160x120"), help="analysis size (default: 320x240)")
    add("--capture-size", metavar="WxH", help="the full-size stream that is asked of the camera")
    add("--rotate", type=int, choices=(0, 90, 180, 270), help="degrees clockwise, to be upright")
    add("--mirror", action="store_const", const=True, help="swap left and right")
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
    add_console(add)


def add_track(commands: Any) -> None:
    add = command(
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


def add_status(commands: Any) -> None:
    add = command(
        commands,
        "status",
        "status:status",
        "show whom the running daemon sees, and why a face is unnamed",
        "It also lists the last unnamed faces that have left. With no daemon, the status is 1.",
    ).add_argument
    add("--json", action="store_true", help="print a JSON list, with an object for each daemon")
    add = command(
        commands,
        "history",
        "status:history",
        "show who was seen when",
        "",
        "history Ada --since 2027-01-01",
    ).add_argument
    add("name", metavar="NAME", nargs="?", help="only this person")
    add("--since", metavar="YYYY-MM-DD", type=day, help="the first day")
    add(
        "--limit", metavar="N", type=count, help="the last N visits (default: 200, or all for JSON)"
    )
    add("--json", action="store_true", help="print a JSON list")
    add = command(
        commands,
        "privacy",
        "status:privacy",
        "show or set the privacy switch, which closes the camera",
        "It outlasts a restart. Set here, it cannot be lifted over MQTT.",
    ).add_argument
    add("state", nargs="?", choices=("on", "off"), type=str.lower)
    add_node(add)
    add = command(
        commands,
        "console",
        "console:console",
        "print the web console's link, with a QR code for a phone",
        "The link holds the node's token: whoever has it can see the "
        "camera and change the gallery.",
    ).add_argument
    add("--console-port", metavar="N", type=int, help="its port, if no daemon is running")
    add_node(add)
    add("--renew", action="store_true", help="make new tokens, so that old links stop working")


def add_counts(commands: Any) -> None:
    add = command(
        commands,
        "report",
        "report:report",
        "show the footfall of each line and zone, in local time",
        "By default it prints today by hour, and the last 14 days by day. A time when the camera\n"
        "was not watching is a gap, not a zero.",
        "report --by day --since 2027-01-01 --csv january.csv --chart january.svg",
    ).add_argument
    add("--by", choices=("hour", "day"), help="only this table (default for a file: hour)")
    add("--since", metavar="YYYY-MM-DD", type=day, help="the first day")
    add("--until", metavar="YYYY-MM-DD", type=day, help="the last day (default: today)")
    add("--node", metavar="NAME", help="only this camera")
    add("--csv", metavar="FILE|-", help="write CSV instead of a table")
    add("--chart", metavar="FILE|-", help="write an SVG chart instead of a table")
    add = command(
        commands,
        "occupancy",
        "report:occupancy",
        "show or correct how many people are inside, by the counting lines",
        "A running daemon takes the correction within a second.",
        "occupancy 4",
    ).add_argument
    add("inside", metavar="N", nargs="?", help="the true number")
    add_node(add)
