"""`edgeid people` and `edgeid forget`."""

import json
from argparse import Namespace

from edge.config import Config
from edge.errors import InputError
from edge.events import timestamp
from edge.recognize.gallery import Gallery


def people(arguments: Namespace, config: Config) -> None:
    enrolled = Gallery(config.state_path).people()
    if arguments.json:
        rows = [
            {
                "name": person.name,
                "person": person.id,
                "views": views,
                "learnt": learnt,
                "enrolled": timestamp(since),
            }
            for person, views, since, learnt in enrolled
        ]
        print(json.dumps(rows, indent=2))
    elif not enrolled:
        print("Nobody is enrolled. Start with: edgeid enroll NAME PHOTO...")
    else:
        width = max(len(entry.person.name) for entry in enrolled)
        for person, views, _, learnt in enrolled:
            counts = f"{views:3} view{'s' if views > 1 else ' '}  {learnt:2} learnt"
            print(f"{person.name:{width}}  {counts}  {person.id}")


def forget(arguments: Namespace, config: Config) -> None:
    gallery, name = Gallery(config.state_path), arguments.name
    if arguments.learnt:
        count = gallery.unlearn(None if name is None else gallery.find(name))
        print(f"Forgot {count} learnt view{'s' * (count != 1)}. The enrolled views stay.")
    elif name is None:
        raise InputError("give NAME, --learnt or both (see `edgeid forget --help`)")
    else:
        print(f"Forgot {gallery.forget(name).name}.")
