"""The ACL of docs/events.md, as it is printed there."""

import hashlib
import re
from contextlib import closing
from pathlib import Path

from tests.commands import wait_for
from tests.fleet.sites import Peer
from tests.stories import ADA

PAGE = (Path(__file__).parents[2] / "docs/events.md").read_text("utf-8")
ACL = re.search(r"```\n(pattern readwrite.*?)```", PAGE, re.S)[1]


def test_a_node_in_a_fleet_needs_no_more_than_it_allows(mosquitto, tmp_path, empty_room):
    acl = ACL.replace("DIGEST", hashlib.sha256(b"hall").hexdigest()[:8])
    (tmp_path / "acl").write_text(f"topic read #\n{acl}")  # for the listener, which has no login
    mosquitto.start(f"allow_anonymous true\nacl_file {tmp_path / 'acl'}")
    listener, url = mosquitto.listen("#"), mosquitto.url.replace("//", "//hall:x@")
    settings = {"source": str(empty_room), "realtime": True, "lines": ["door=0.5,0,0.5,1"]}
    with closing(Peer("hall", tmp_path, mosquitto, mqtt=url, **settings)) as hall:
        hall.do("enroll", "Ada", ADA)
        hall.do("fleet", "create", tmp_path / "token")
        hall.start()
        starts = ("edgeid/hall/counts", "edgeid/fleet/", "edgeid/site/")
        starts += ("homeassistant/binary_sensor/edgeid_hall-", "homeassistant/sensor/edgeid_site/")
        wait_for(lambda: all(any(m.topic.startswith(s) for m in listener.messages) for s in starts))
        assert wait_for(lambda: listener.latest("health"))["faults"] == []
