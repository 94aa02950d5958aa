"""`edgeid people` and `edgeid forget`."""

import json
from argparse import Namespace

from edge.config import Config
from edge.events import timestamp
from edge.recognize.gallery import Gallery


def people(arguments: Namespace, config: Config) -> None:
    enrolled = Gallery(config.state_path).people()
    if arguments.json:
        rows = [
            {"name": person.name, "person": person.id, "views": views, "enrolled": timestamp(since)}
            for person, views, since in enrolled
        ]
        print(json.dumps(rows, indent=2))
    elif not enrolled:
        print("Nobody is enrolled. Start with: edgeid enroll NAME PHOTO...")
    else:
        width = max(len(entry.person.name) for entry in enrolled)
        for person, views, _ in enrolled:
            print(f"{person.name:{width}}  {views:3} view{'s' if views > 1 else ' '}  {person.id}")


def forget(arguments: Namespace, config: Config) -> None:
    print(f"Forgot {Gallery(config.state_path).forget(arguments.name).name}.")
