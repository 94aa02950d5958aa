"""Naming on simulated visits, with each card's own thresholds."""

import csv
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.recognize.memory import confidence_of, threshold_of
from tools.training.calibrate import DRAWS, namings
from tools.training.trials import Outcome, Visitor, circles_of, sets_of, trials, visitors_of
from tools.training.visits import Studio, Subject, cast, people_in

EYE_DISTANCES_PX = (8, 12, 16, 24)
SIZES = (1, 5, 20, 50, 500)
USUAL_SIZE = 20
MOST_IN_A_GROUP = 1000
AGES = {"Under 13": 13, "13 to 29": 30, "30 to 49": 50, "50 and over": 200}
ORIGINS = {"caucasian": "White", "asian": "Asian", "afroamerican": "Black"}


class Rates(NamedTuple):
    named: float
    misnamed: float
    strangers: float
    relatives: float


class Bench:
    def __init__(self, name: str, studio: Studio, teacher: Studio) -> None:
        self.name, self.studio, self.teacher = name, studio, teacher

    @cached_property
    def sets(self) -> dict[str, list[Visitor]]:
        return sets_of(self.studio, self.teacher)

    def threshold(self, size: int) -> float:
        return threshold_of(self.studio.pack.embedder, size)

    def rates(self, outcomes: list[Outcome], size: int) -> Rates:
        kinds = Counter(each.kind for each in outcomes)
        verdicts = Counter((each.kind, each.verdict(self.threshold(size))) for each in outcomes)
        keys = (
            ("enrolled", "right"),
            ("enrolled", "wrong"),
            ("stranger", "wrong"),
            ("relative", "wrong"),
        )
        return Rates(*(verdicts[key] / (kinds[key[0]] or np.nan) for key in keys))

    def by_size(self, size: int, way: str) -> Rates:
        """Families in the Wild, the only set with people enough for every size."""
        draws = max(DRAWS[size], 400 // size)
        return self.rates(trials(self.studio, self.sets["fiw"], size, draws, [way]), size)

    @staticmethod
    def filmed_at(studio: Studio, eyes_px: int) -> list[Subject]:
        return studio.kept(
            f"cfp-{eyes_px}px",
            lambda: [studio.subject(p, 2, eyes_px) for p in people_in(studio.work, "cfp")],
        )

    def by_distance(self, eyes_px: int) -> Rates:
        films = self.filmed_at(self.studio, eyes_px), cast(self.teacher, "cfp")
        outcomes = trials(self.studio, visitors_of(self.studio, *films), USUAL_SIZE, 60, ["photos"])
        return self.rates(outcomes, USUAL_SIZE)

    def reliability(self, edges: tuple[float, ...]) -> list[tuple[int, float, float]]:
        """In each band of confidence: the names given, their mean confidence, the share right."""
        circles = [c for each in self.sets.values() for c in circles_of(each, USUAL_SIZE)]
        outcomes = [found for c in circles for found in trials(self.studio, c, USUAL_SIZE, 60)]
        excess, right, weights = namings(outcomes, self.threshold(USUAL_SIZE))
        told = np.array([confidence_of(self.studio.pack.embedder, each) for each in excess])
        bands = np.digitize(told, edges)
        return [
            (
                int(m.sum()),
                *(
                    np.average(v[m], weights=weights[m]) if m.any() else np.nan
                    for v in (told, right)
                ),
            )
            for band in range(len(edges) + 1)
            for m in [bands == band]
        ]

    def groups(self, images: Path) -> dict[str, list[Visitor]]:
        """APPA-REAL's people, who served for nothing else, by each of its labels."""
        labels = {
            f"{table.stem.rpartition('_')[2]}-{row['imageId']}.jpg": row
            for table in (images / "appa").glob("labels_metadata_*.csv")
            for row in csv.DictReader(table.read_text().splitlines())
        }

        def film(studio: Studio) -> list[Subject]:
            taken: Counter[str] = Counter()
            subjects = []
            for rows in people_in(studio.work, "appa"):
                taken[origin := labels[rows[0].name]["ethnicity"]] += 1
                if taken[origin] <= MOST_IN_A_GROUP:
                    subjects.append(studio.subject(rows, 1))
            return subjects

        films = (
            each.kept("appa", lambda each=each: film(each)) for each in (self.studio, self.teacher)
        )
        groups: dict[str, list[Visitor]] = {
            title: [] for title in ("All", "Female", "Male", *AGES, *ORIGINS.values())
        }
        for visitor in visitors_of(self.studio, *films):
            row = labels[visitor.family]
            age = next(title for title, limit in AGES.items() if float(row["age"]) < limit)
            for title in ("All", row["gender"].title(), age, ORIGINS[row["ethnicity"]]):
                groups[title].append(visitor)
        return groups

    def strangers_among(self, group: list[Visitor], size: int = USUAL_SIZE) -> float:
        draws = max(4, 30_000 // len(group) // (1 + size // 50))
        return self.rates(trials(self.studio, group, size, draws, ["one photo"]), size).strangers
