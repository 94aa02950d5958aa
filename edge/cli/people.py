"""`edgeid people`, `rename` and `forget`."""

import json
from argparse import Namespace

from edge import people as household
from edge.config import Config
from edge.errors import InputError
from edge.recognize.gallery import Gallery


def people(arguments: Namespace, config: Config) -> None:
    enrolled = household.listed(Gallery(config.state_path))
    if arguments.json:
        print(json.dumps(enrolled, indent=2))
    elif not enrolled:
        print("Nobody is enrolled. Start with: edgeid enroll NAME PHOTO...")
    else:
        width = max(len(row["name"]) for row in enrolled)
        for row in enrolled:
            counts = (
                f"{row['views']:3} view{' ' if row['views'] == 1 else 's'}  "
                f"{row['learnt']:2} learnt"
            )
            print(f"{row['name']:{width}}  {counts}  {row['person']}")


def rename(arguments: Namespace, config: Config) -> None:
    gallery = Gallery(config.state_path)
    person = gallery.find(arguments.name)
    print(f"{person.name} is now {gallery.rename(person, arguments.to).name}.")


def forget(arguments: Namespace, config: Config) -> None:
    gallery, name = Gallery(config.state_path), arguments.name
    if arguments.learnt:
        count = gallery.unlearn(None if name is None else gallery.find(name))
        print(f"Forgot {count} learnt view{'s' * (count != 1)}. The enrolled views stay.")
    elif name is None:
        raise InputError("give NAME, --learnt or both (see `edgeid forget --help`)")
    else:
        print(f"Forgot {household.forget(config, name).name}.")
