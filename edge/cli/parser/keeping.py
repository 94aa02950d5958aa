"""The commands that look after the gallery, the models, the node and the fleet."""

from pathlib import Path
from typing import Any

from edge.cli.parser.common import add_node, command, count


def add_gallery(commands: Any) -> None:
    add = command(
        commands,
        "enroll",
        "enroll:enroll",
        "teach it a face, from photos, clips or folders",
        "Three photos in different light, or a short clip from the camera itself, work well.\n"
        "Enrolling a name again adds to that person. If anybody gets no usable view, nothing\n"
        "changes. A running daemon picks the change up by itself.",
        "enroll Ada photos/ada/ hallway.mp4",
        "enroll --folder family/",
        "enroll Ada --live",
    ).add_argument
    add("name", metavar="NAME", nargs="?", help="the name, as events should give it")
    add("paths", metavar="PATH", nargs="*", type=Path, help="a photo, a clip or a folder of them")
    add("--folder", metavar="DIR", type=Path, help="one subfolder a person, named after them")
    add("--live", action="store_true", help="from the running daemon's camera, with guidance")
    add(
        "--face", metavar="N", type=count, help="which face, from the left, where there are several"
    )
    add_node(add)
    add = command(
        commands, "rename", "people:rename", "change a person's name, and keep their id"
    ).add_argument
    add("name", metavar="NAME", help="their name, or their id")
    add("to", metavar="NEW", help="the new name")
    add = command(commands, "people", "people:people", "list who is enrolled").add_argument
    add("--json", action="store_true", help="print a JSON list")
    summary = "erase a person's pictures, templates, history and queued events"
    examples = "forget Ada", "forget Ada --learnt", "forget --learnt"
    add = command(commands, "forget", "people:forget", summary, "", *examples).add_argument
    add("name", metavar="NAME", nargs="?", help="their name, or their id")
    add("--learnt", action="store_true", help="only what was learnt on site; of all, with no NAME")


def add_models(commands: Any) -> None:
    group = commands.add_parser("models", help="install or list model packs")
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add = command(
        actions,
        "pull",
        "models:pull",
        "install the pretrained pack, which names more people than the bundled one",
        "About 7 MB come from the models' makers, and are checked against pinned checksums.\n"
        "Nobody needs to be enrolled again.",
    ).add_argument
    add("--from", dest="origin", metavar="DIR", help="a folder, or a URL, with the makers' files")
    command(actions, "list", "models:list_packs", "list the packs, and mark the one in use")


def add_upkeep(commands: Any) -> None:
    add = command(
        commands,
        "export",
        "backup:export",
        "write the gallery, the settings and the totals to one file",
        "It holds faces, so guard it. It holds no passwords, tokens or history.",
    ).add_argument
    add("file", metavar="FILE", type=Path)
    add = command(
        commands,
        "import",
        "backup:restore",
        "add an export's people, settings and totals to this node's",
        "Nothing here is erased, and a setting that this node has of its own stays.",
    ).add_argument
    add("file", metavar="FILE", type=Path)
    summary = "check the camera, models, broker, clock, disk and permissions"
    add = command(
        commands,
        "doctor",
        "doctor:doctor",
        summary,
        "It says how to mend each fault. With any, the status is 1.",
    ).add_argument
    add("--source", metavar="S", help="the camera, as for `run`")
    add("--mqtt", metavar="URL", help="the broker, as for `run`")
    add("--node", metavar="NAME", help="this camera's name")
    summary = "measure this board, on built-in scenes"
    add = command(commands, "bench", "bench:bench", summary, "Stop the daemon first.").add_argument
    add("--size", choices=("320x240", "160x120"), help="only this analysis size")
    add("--json", action="store_true", help="print a JSON list")


def add_service(commands: Any) -> None:
    group = commands.add_parser("service", help="install or remove the systemd service")
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    install = command(
        actions,
        "install",
        "service:install",
        "install the service, start it, and start it at each boot",
        "Run it as root. It asks nothing, and may be run again. With "
        "--config, that file becomes the\n"
        "service's settings; without, they stay, or begin from this board's.",
        "service install --config edgeid.toml",
    )
    install.add_argument(
        "--from", dest="origin", metavar="DIR", help="take the pretrained pack's files from here"
    )
    install.add_argument(
        "--fleet", metavar="FILE", type=Path, help="join the fleet with this token"
    )
    summary = "stop and remove the service; its gallery and settings stay"
    uninstall = command(actions, "uninstall", "service:uninstall", summary)
    uninstall.add_argument("--purge", action="store_true", help="erase those too, and its user")
    for parser in (install, uninstall):
        parser.add_argument(
            "--instance", metavar="NAME", help="a further camera's service, on the same gallery"
        )
        parser.add_argument(
            "--root",
            metavar="DIR",
            type=Path,
            default=Path("/"),
            help="an image's root; nothing is started",
        )


def add_fleet(commands: Any) -> None:
    group = commands.add_parser("fleet", help="share one gallery and follow people across nodes")
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = command(actions, "create", "fleet:create", "start a fleet, and write its secret token")
    rotate = command(actions, "rotate", "fleet:rotate", "change the key, to shut out a lost node")
    join = command(actions, "join", "fleet:join", "join a fleet, and show how the galleries merge")
    for parser in (create, rotate, join):
        parser.add_argument("file", metavar="FILE", type=Path, help="the token")
    join.add_argument("--dry-run", action="store_true", help="only show it")
    join.add_argument("--merge", action="store_true", help="merge a name even if its faces differ")
    command(actions, "leave", "fleet:leave", "leave the fleet, and keep the gallery")
    status = command(
        actions,
        "status",
        "fleet:status",
        "show the nodes, the site's totals, and who was last where",
    )
    status.add_argument("--json", action="store_true", help="print a JSON object")
    for parser in (create, rotate, join, status):
        parser.add_argument("--mqtt", metavar="URL", help="the broker, as for `run`")
        parser.add_argument("--node", metavar="NAME", help="this camera's name")
