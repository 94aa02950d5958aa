"""The real Home Assistant, in its own Python. It answers each line of JSON with all its states."""

import asyncio
import json
import logging
import sys
from pathlib import Path
from types import MappingProxyType

import yaml
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import persistent_notification
from homeassistant.setup import async_setup_component


async def main(folder, port, automations):
    logging.basicConfig(level=logging.WARNING)
    Path(folder, "configuration.yaml").write_text("")
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    settings = {"automation": yaml.safe_load(Path(automations).read_text())}
    hass.config_entries = config_entries.ConfigEntries(hass, settings)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    settings["http"] = {"server_host": "127.0.0.1", "server_port": int(port) % 20_000 + 10_000}
    for name in ("homeassistant", "http", "persistent_notification", "automation"):
        assert await async_setup_component(hass, name, settings), name
    entry = config_entries.ConfigEntry(
        domain="mqtt", title="MQTT", source="user", version=2, minor_version=1, unique_id=None,
        data={"broker": "127.0.0.1", "port": int(port)}, options={},
        discovery_keys=MappingProxyType({}), subentries_data=None,
    )  # fmt: skip
    await hass.async_start()
    await hass.config_entries.async_add(entry)
    while line := await asyncio.to_thread(sys.stdin.readline):
        if call := json.loads(line):
            await hass.services.async_call(*call, blocking=True)
        states = {s.entity_id: {**s.attributes, "state": s.state} for s in hass.states.async_all()}
        notes = persistent_notification._async_get_or_create_notifications(hass).values()
        print(
            json.dumps(states | {"notes": [n["message"] for n in notes]}, default=str), flush=True
        )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
