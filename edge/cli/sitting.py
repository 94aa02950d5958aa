"""`edgeid enroll NAME --live`."""

import time
from argparse import Namespace

from edge.config import Config
from edge.errors import InputError
from edge.status import the_daemon

POLL_S = 0.2


def enroll(arguments: Namespace, config: Config) -> None:
    daemon, advice = the_daemon(config.state_path, config.node), None
    progress = daemon.call("enroll", name=arguments.name)
    try:
        while progress["state"] == "running":
            if progress["advice"] != advice:
                advice = progress["advice"]
                print(f"{progress['share']:4.0%} {advice}", flush=True)
            time.sleep(POLL_S)
            progress = daemon.call("enrolment")
    except KeyboardInterrupt:
        daemon.call("enrolment", cancel=True)
        raise
    if progress["state"] != "done":
        raise InputError(progress["advice"])
    print(f"{progress['name']}: {progress['added']} view{'s' * (progress['added'] != 1)} added")
    for warning in progress["warnings"]:
        print(f"  warning: {warning}")
