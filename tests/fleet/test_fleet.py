import json
from contextlib import ExitStack, closing

import pytest

from tests.cameras import Camera
from tests.commands import logged, wait_for
from tests.fleet.sites import Peer
from tests.stories import ADA, STRANGER


@pytest.fixture
def peer(mosquitto, tmp_path, empty_room):
    mosquitto.start()
    with ExitStack() as stack:

        def make(name, **settings):
            settings = {"source": str(empty_room), "realtime": True} | settings
            return stack.enter_context(closing(Peer(name, tmp_path, mosquitto, **settings)))

        yield make


def agree(peers, people):
    wait_for(lambda: all(each.holds() == people for each in peers))


def test_three_galleries_converge_through_kills_partitions_and_a_broker_that_forgets(
    peer, mosquitto, tmp_path
):
    peers = a, b, c = [peer(name) for name in "abc"]
    a.do("enroll", "Ada", ADA)
    b.do("enroll", "Grace", STRANGER)
    a.do("fleet", "create", token := tmp_path / "token")
    a.start()
    wait_for(lambda: mosquitto.retained("edgeid/fleet/+/people/#"))
    assert "From the fleet (1): Ada\nTo the fleet (1): Grace" in b.do("fleet", "join", token)
    b.start()
    c.start()
    c.do("fleet", "join", token)
    agree(peers, {"Ada": 1, "Grace": 1})
    backup = mosquitto.retained("edgeid/fleet/#")
    assert not any(
        word in t.encode() + data
        for t, data in backup.items()
        for word in (b"Grace", b"grace", b"PNG")
    )

    c.kill()
    b.relay.cut()
    a.do("forget", "Ada")
    b.do("rename", "Ada", "Stale")
    b.do("rename", "Grace", "Hopper")
    mosquitto.close()
    intruder = mosquitto.start().listen()
    c.start()
    b.relay.open = True
    agree(peers, {"Hopper": 1})

    for topic, payload in backup.items():
        intruder.publish(topic, payload, retain=True)
    wait_for(lambda: len(mosquitto.retained("edgeid/fleet/+/views/+")) == 1)
    for topic in mosquitto.retained("edgeid/fleet/#"):
        intruder.publish(topic, b"forged", retain=True)
    wait_for(lambda: c.told("fleet", "status")["dropped"]["bad"] >= 2)
    newcomer = peer("d")
    newcomer.do("fleet", "join", token)
    newcomer.start()
    agree([*peers, newcomer], {"Hopper": 1})


def test_a_new_key_shuts_out_a_lost_node_and_a_clash_of_faces_stops_a_join(
    peer, mosquitto, tmp_path
):
    a, b, lost = (peer(name) for name in ("a", "b", "lost"))
    a.do("enroll", "Ada", ADA)
    a.do("fleet", "create", old := tmp_path / "old")
    a.start()
    before = wait_for(lambda: mosquitto.retained("edgeid/fleet/+/people/#"))
    b.do("enroll", "Ada", STRANGER)
    assert "another face" in b.do("fleet", "join", old, status=2)
    b.do("rename", "Ada", "Grace")
    b.do("forget", "Grace")
    a.do("fleet", "rotate", new := tmp_path / "new")
    wait_for(lambda: before.keys().isdisjoint(mosquitto.retained("edgeid/fleet/#")))
    for each, token in ((b, new), (lost, old)):
        each.do("fleet", "join", token)
        each.start()
    agree([a, b], {"Ada": 1})
    wait_for(lambda: lost.told("fleet", "status").get("connected"))
    assert lost.holds() == {}
    wait_for(lambda: [node["node"] for node in a.told("fleet", "status")["nodes"]] == ["a", "b"])


def test_two_cameras_give_one_journey_and_one_occupant_and_the_site_knows_where(
    peer, mosquitto, tmp_path
):
    with closing(Camera()) as camera:
        a, b = (peer(name, source=camera.url) for name in "ab")
        a.do("fleet", "create", token := tmp_path / "token")
        b.do("fleet", "join", token)
        a.start()
        wait_for(lambda: logged(a.events, "unknown"))
        b.start()
        (link,) = wait_for(lambda: logged(b.events, "linked"))
        assert (link["from_node"], link["name"]) == ("a", None)

        def site(topic):
            return [
                json.loads(data) for data in mosquitto.retained(f"edgeid/site/{topic}").values()
            ]

        wait_for(lambda: [(s["occupancy"], s["nodes_online"]) for s in site("summary")] == [(1, 2)])
        b.do("enroll", "Ada", ADA)
        assert wait_for(lambda: logged(a.events, "identified"))[0]["journey"] == link["journey"]
        assert wait_for(lambda: site("seen/+"))[0]["name"] == "Ada"
        assert "Ada: at " in a.do("fleet", "status")
        wait_for(
            lambda: any(
                b"Ada last seen" in d for d in mosquitto.retained("homeassistant/#").values()
            )
        )
        assert not mosquitto.retained("edgeid/fleet/+/tracks/#")
        b.do("forget", "Ada")
        wait_for(lambda: not any(b"Ada" in data for data in mosquitto.retained().values()))
