"""The whole site: its nodes, its footfall, and where each person was last seen."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from msgspec import Struct

from edge.homeassistant.entities import Entity, discovery, headcount, reading
from edge.recognize.gallery import Person

TOPIC = "edgeid/site"
DEVICE = "edgeid_site"


class Summary(Struct, frozen=True):
    """What a node tells the others of itself."""

    node: str
    version: str
    digest: str  # of its gallery
    journeys: tuple[str, ...]  # in view
    day: str
    today: tuple[int, int]  # in and out, over its doors
    lifetime: tuple[int, int]


class Presence(Struct, frozen=True):
    node: str
    run: str | None  # None once it is offline


class Seen(Struct, frozen=True):
    name: str
    node: str
    time: str
    present: bool


def over_doors(
    counts: dict[str, Any] | None, doors: Iterable[str] | None, period: str
) -> tuple[int, int]:
    lines = counts["lines"] if counts else {}
    sums = [line[period] for name, line in lines.items() if doors is None or name in doors]
    return sum(each["in"] for each in sums), sum(each["out"] for each in sums)


def totals(summaries: Iterable[Summary], online: set[str], today: date) -> dict[str, Any]:
    """A person whom two cameras see has one journey. One may come by one door and go by another."""
    summaries = list(summaries)
    in_view = len({j for each in summaries if each.node in online for j in each.journeys})
    days = [each.today for each in summaries if each.day == today.isoformat()]
    periods = {"today": days, "lifetime": [each.lifetime for each in summaries]}
    footfall = {
        k: {"in": sum(p[0] for p in pairs), "out": sum(p[1] for p in pairs)}
        for k, pairs in periods.items()
    }
    inside = footfall["today"]["in"] - footfall["today"]["out"]
    return {
        "occupancy": max(inside, in_view),
        "in_view": in_view,
        **footfall,
        "nodes_online": len(online),
    }


def entities(prefix: str, people: list[Person]) -> dict[str, bytes]:
    found: list[Entity] = [
        ("sensor", "occupancy", headcount("Occupancy", "summary", "occupancy")),
        ("sensor", "in_view", headcount("In view", "summary", "in_view")),
        (
            "sensor",
            "nodes",
            reading("Nodes online", "summary", "nodes_online", entity_category="diagnostic"),
        ),
    ]
    for way in ("in", "out"):
        found.append(
            (
                "sensor",
                way,
                headcount(f"Footfall {way}", "summary", "lifetime", way, state_class="total"),
            )
        )
    for id, name in people:
        last = reading(
            f"{name} last seen", f"seen/{id}", "node", json_attributes_topic=f"~/seen/{id}"
        )
        found.append(("sensor", f"seen_{id}", last | {"icon": "mdi:map-marker-account"}))
    return discovery(prefix, DEVICE, "EdgeID site", {"~": TOPIC}, found)
