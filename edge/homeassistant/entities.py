"""The entities of one node, as Home Assistant's MQTT discovery describes them."""

import json
from collections.abc import Iterator
from typing import Any

from edge import __version__
from edge.config import Config
from edge.count.totals import MAX_OCCUPANCY
from edge.events import encode
from edge.names import slug
from edge.recognize.gallery import Person

EVENT_TYPES = ["arrived", "departed", "stranger"]
ORIGIN = {"name": "EdgeID", "sw_version": __version__}
Entity = tuple[str, str, dict[str, Any]]  # its platform, its key within the device, and the rest


def device_id(node: str) -> str:
    return f"edgeid_{slug(node, 'node')}"


def discovery(
    prefix: str, id: str, name: str, common: dict[str, Any], entities: list[Entity]
) -> dict[str, bytes]:
    """Payloads by topic. Each entity has its own, so that one person's going rewrites no other."""
    device = {
        "identifiers": [id],
        "name": name,
        "manufacturer": "EdgeID",
        "sw_version": __version__,
    }
    return {
        f"{prefix}/{platform}/{id}/{key}/config": encode(
            {"unique_id": f"{id}_{key}", "device": device, "origin": ORIGIN} | common | rest
        )
        for platform, key, rest in entities
    }


def of_node(config: Config, people: list[Person]) -> dict[str, bytes]:
    base = f"edgeid/{config.node}"
    # What the camera sees is unknown, and not empty, while privacy is on.
    seeing = {
        "availability_mode": "all",
        "availability": [
            {"topic": "~/availability"},
            {"topic": "~/privacy", "payload_available": "OFF", "payload_not_available": "ON"},
        ],
    }
    # `alive` follows `offline` while the daemon runs without its camera.
    running = {
        "availability_mode": "latest",
        "availability": [{"topic": "~/availability"}, {"topic": "~/alive"}],
    }
    entities = [(p, k, seeing | rest) for p, k, rest in (*_sight(config, people), *_counts(config))]
    entities += [(p, k, running | rest) for p, k, rest in _upkeep(config, people)]
    return discovery(
        config.discovery_prefix, device_id(config.node), config.node, {"~": base}, entities
    )


def reading(name: str, topic: str, *path: str, **rest: Any) -> dict[str, Any]:
    """One value of a topic's JSON. Users' text in `path` stays a quoted string."""
    keys = "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in path)
    return {
        "name": name,
        "state_topic": f"~/{topic}",
        "value_template": f"{{{{ value_json{keys} }}}}",
        **rest,
    }


def headcount(
    name: str, topic: str, *path: str, state_class: str = "measurement"
) -> dict[str, Any]:
    return reading(
        name,
        topic,
        *path,
        state_class=state_class,
        unit_of_measurement="people",
        icon="mdi:account-group",
    )


def _sight(config: Config, people: list[Person]) -> Iterator[Entity]:
    yield (
        "event",
        "visits",
        {"name": "Visit", "state_topic": "~/visits", "event_types": EVENT_TYPES},
    )
    yield "sensor", "people", headcount("People", "presence", "count")
    yield (
        "binary_sensor",
        "occupied",
        {"name": "Occupied", "state_topic": "~/occupied", "device_class": "occupancy"},
    )
    if config.recognition:
        yield "sensor", "unknown", headcount("Unknown people", "presence", "unknown")
        for id, name in people:
            yield (
                "binary_sensor",
                f"person_{id}",
                {"name": name, "state_topic": f"~/people/{id}", "device_class": "presence"},
            )
    if config.snapshots:
        yield (
            "image",
            "snapshot",
            {"name": "Snapshot", "image_topic": "~/snapshot", "content_type": "image/jpeg"},
        )


def _counts(config: Config) -> Iterator[Entity]:
    """`total`, since a count falls again when a visitor proves to be staff."""
    for line in config.line_names:
        for way in ("in", "out"):
            path = "lines", line, "lifetime", way
            yield (
                "sensor",
                f"line_{slug(line, 'line')}_{way}",
                headcount(f"{line} {way}", "counts", *path, state_class="total"),
            )
    for zone in config.zone_names:
        key, path = f"zone_{slug(zone, 'zone')}", ("zones", zone, "lifetime", "visits")
        yield "sensor", key, headcount(zone, "counts", "zones", zone, "occupancy")
        yield (
            "sensor",
            f"{key}_visits",
            headcount(f"{zone} visits", "counts", *path, state_class="total"),
        )
    if config.lines:
        yield "sensor", "occupancy", headcount("Occupancy", "counts", "occupancy")
        setting = {
            "command_topic": "~/set/occupancy",
            "min": 0,
            "max": MAX_OCCUPANCY,
            "mode": "box",
        }
        yield (
            "number",
            "correction",
            reading(
                "Correct occupancy", "counts", "occupancy", **setting, entity_category="config"
            ),
        )


def _upkeep(config: Config, people: list[Person]) -> Iterator[Entity]:
    yield (
        "switch",
        "privacy",
        {
            "name": "Privacy",
            "state_topic": "~/privacy",
            "command_topic": "~/set/privacy",
            "icon": "mdi:eye-off",
        },
    )
    modes = ["group", "largest", "off", *(f"zone:{zone}" for zone in config.zone_names)]
    modes += [f"follow:{name}" for _, name in people if config.recognition]
    select = reading("Framing", "framing", command_topic="~/set/framing", options=modes)
    shown = "{{ None if value_json.mode.startswith('track:') else value_json.mode }}"
    yield "select", "framing", select | {"value_template": shown}
    aside: dict[str, Any] = {"entity_category": "diagnostic"}
    gauge = aside | {"state_class": "measurement"}
    problem = {
        "value_template": "{{ 'ON' if value_json.faults else 'OFF' }}",
        "json_attributes_topic": "~/health",
        "json_attributes_template": (
            "{{ {'faults': value_json.faults, 'camera': value_json.camera} | tojson }}"
        ),
    }
    yield (
        "binary_sensor",
        "problem",
        reading("Problem", "health", device_class="problem", **aside) | problem,
    )
    yield (
        "sensor",
        "fps",
        reading("Frame rate", "health", "fps", unit_of_measurement="fps", **gauge),
    )
    yield "sensor", "load", reading("Load", "health", "load", unit_of_measurement="cores", **gauge)
    heat = {"device_class": "temperature", "unit_of_measurement": "°C"}
    yield (
        "sensor",
        "temperature",
        reading("Temperature", "health", "temperature_c", **heat, **gauge),
    )
