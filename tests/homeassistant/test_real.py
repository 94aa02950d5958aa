"""Against the real Home Assistant, in the Python that HASS_PYTHON names."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.commands import daemon, edgeid, running, settings_file, wait_for
from tests.stories import ADA, STRANGER

pytestmark = pytest.mark.skipif("HASS_PYTHON" not in os.environ, reason="HASS_PYTHON is not set")
HERE = Path(__file__).parent
ODD_LINE = "do\"or's {{ 1 }}"


class Home:
    def __init__(self, process):
        self._process = process

    def states(self, *call):
        print(json.dumps(call), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def shows(self, entity, state, label=""):
        started = time.monotonic()
        wait_for(lambda: self.states().get(entity, {}).get("state") == state)
        if label:
            print(f"{label}: {time.monotonic() - started:.1f} s")


@contextmanager
def home_assistant(folder, broker):
    folder.mkdir()
    command = os.environ["HASS_PYTHON"], HERE / "core.py", folder, str(broker.port)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        (folder / "log").open("w") as log,
        running(
            *command, HERE.parents[1] / "examples/automations.yaml", stderr=log, **pipes
        ) as process,
    ):
        (home := Home(process)).states()
        yield home
    assert not [
        line
        for line in (folder / "log").read_text().splitlines()
        if "mqtt" in line and "onnect" not in line
    ]


def test_the_node_appears_obeys_and_is_right_after_each_restart(mosquitto, camera, tmp_path):
    mosquitto.start()
    values = {"node": "hall", "mqtt": mosquitto.url, "snapshots": True, "stranger_grace_s": 1}
    settings_file(
        tmp_path,
        source=camera.url,
        lines=[f"{ODD_LINE}=0.45,0,0.45,1"],
        zones=["all=0,0,1,0,1,1,0,1"],
        **values,
    )
    zoe = "binary_sensor.hall_zoe"
    with home_assistant(tmp_path / "first", mosquitto) as home:
        with daemon():
            wait_for(lambda: home.states()["notes"] == ["Somebody unknown was seen in the hall."])
            edgeid("enroll", "Zoë", ADA)
            edgeid("enroll", "Zoe", STRANGER)
            home.shows(zoe, "on")
            home.shows(f"{zoe}_2", "off")
            wait_for(lambda: home.states()["notes"][1:] == ["Zoë has arrived."])
            for entity in ("sensor.hall_people", "sensor.hall_all"):
                home.shows(entity, "1")
            line = wait_for(
                lambda: int((s := home.states()["sensor.hall_do_or_s_1_in"])["state"]) and s
            )
            assert line["state_class"] == "total"
            assert home.states()["image.hall_snapshot"]["state"] not in ("unknown", "unavailable")
            home.states(
                "select",
                "select_option",
                {"entity_id": "select.hall_framing", "option": "follow:Zoë"},
            )
            home.shows("select.hall_framing", "follow:Zoë")
            camera.working.clear()
            home.shows(zoe, "unavailable", "A stalled camera")
            home.shows("binary_sensor.hall_problem", "on")
            camera.working.set()
            home.shows("binary_sensor.hall_problem", "off")
            home.states("switch", "turn_on", {"entity_id": "switch.hall_privacy"})
            home.shows("switch.hall_privacy", "on")
            home.shows(zoe, "unavailable")
            home.states("switch", "turn_off", {"entity_id": "switch.hall_privacy"})
            home.shows(zoe, "on")
            assert len(home.states()["notes"]) == 2
        home.shows("switch.hall_privacy", "unavailable", "A killed daemon")
        with daemon():
            home.shows(zoe, "on", "The daemon's restart")
            mosquitto.close()
            home.shows(zoe, "unavailable")
            mosquitto.start()
            home.shows(zoe, "on", "The broker's restart")
            with home_assistant(tmp_path / "second", mosquitto) as again:
                again.shows("sensor.hall_people", "1", "Home Assistant's restart")
            edgeid("forget", "Zoë")
            wait_for(lambda: zoe not in home.states())
