"""Made-up embeddings: a face is a direction, and a view is that direction with noise."""

from types import SimpleNamespace

import numpy as np
from hypothesis import strategies as st

from edge.recognize.cohort import Cohort
from edge.recognize.embedder import unit
from edge.recognize.evidence import Evidence
from edge.recognize.gallery import Person
from edge.recognize.identity import BURST_VIEWS, Identity
from edge.recognize.memory import Memory

seeds = st.integers(0, 10_000)


def face(rng):
    return unit(rng.standard_normal(256)).astype("f4")


def like(other, cosine, rng):
    apart = face(rng)
    return cosine * other + (1 - cosine**2) ** 0.5 * unit(apart - (apart @ other) * other)


def views_of(face, count, rng, noise=0.9):
    return unit(face + noise * unit(rng.standard_normal((count, 256)))).astype("f4")


def memory_from(pack, views, learnt=None):
    return Memory(views, SimpleNamespace(card=pack.embedder, cohort=Cohort()), learnt)


def enrolled(pack, count, rng):
    faces = np.array([face(rng) for _ in range(count)])
    views = {Person.named(f"p{i}"): views_of(each, 3, rng) for i, each in enumerate(faces)}
    return faces, views, memory_from(pack, views)


def summary_of(views):
    evidence = Evidence()
    for view in views:
        evidence.add(view, 1.0)
    return evidence.summary()


def visit(memory, views):
    """The identity of a track that shows these views, a tenth of a second apart."""
    identity = Identity()
    for index, view in enumerate(views[:BURST_VIEWS]):
        identity.add(memory, view, 1.0, index / 10)
        if match := identity.candidate(memory):
            identity.name(memory, match.person)
            break
    return identity
