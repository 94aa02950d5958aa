"""Keeping one gallery in step with the records that the broker retains.

Every node hears every record. Each picture has a topic of its own, which a node listens to only
while it lacks that picture. Whatever the broker lacks, some node sends again after a random wait.
"""

import hashlib
import math
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec import Struct

from edge.errors import InputError
from edge.fleet.records import Picture, Record, merged
from edge.fleet.replica import Replica
from edge.fleet.seal import Newer, Seal
from edge.mqtt.link import Session
from edge.recognize.pictures import checked_view

SHARDS = "0123456789abcdef"  # a broker queues only so many retained messages at once
FETCHES, FETCH_S, GATHER_S = 48, 2.0, 1.0
SENDS_A_TURN = 8
SPREAD_S_A_NODE, MOST_SPREAD_S = 0.1, 10.0
HELPERS = 3  # about so many nodes answer a request for a picture
Wanted = tuple[str, int, str]  # a picture's key, generation and uid


class Want(Struct):
    pictures: list[Wanted]


def record_topic(seal: Seal, key: str) -> str:
    tag = seal.tag("person", key)
    return f"{seal.prefix}people/{tag[0]}/{tag}"


def picture_topic(seal: Seal, wanted: Wanted) -> str:
    return f"{seal.prefix}views/{seal.tag('view', *wanted)}"


def listen(session: Session, seal: Seal) -> None:
    """When this returns, the retained records have come."""
    for topic in (*(f"people/{shard}/+" for shard in SHARDS), "wants"):
        session.subscribe([seal.prefix + topic], qos=0)
        session.settle()


class Sync:
    """All of it runs on the link's thread."""

    def __init__(self, replica: Replica, seal: Seal) -> None:
        self.own: dict[str, Record] = {}
        self._sum = 0
        self.nodes = 1  # how many share the work
        self._replica, self._seal = replica, seal
        self._stamp: object = None
        self._revision: tuple[int, ...] | None = None
        self._keys: dict[str, str] = {}  # by topic
        self._reset()

    def _reset(self) -> None:
        self._brokers: dict[str, Record] = {}  # what the broker retains
        self._news: dict[str, Record] = {}
        self._pictures: list[Picture] = []
        self._unsure: set[str] = set()  # keys on which this node and the broker may differ
        self._unreadable: set[str] = set()
        self._due: dict[str, float] = {}
        self._lacking: dict[Wanted, None] = {}
        self._fetching: dict[str, tuple[Wanted, float]] = {}
        self._fetched: list[str] = []
        self._asked: set[Wanted] = set()
        self._gathered_at = math.inf
        self._dead: set[Wanted] = set()

    @property
    def digest(self) -> str:
        """Equal on two nodes whose galleries are in step."""
        return f"{self._sum:012x}"

    def begin(self, session: Session) -> None:
        self._reset()
        listen(session, self._seal)
        self._unsure = set(self.own)

    def hear(self, topic: str, payload: bytes) -> None:
        seal = self._seal
        if topic in self._fetching:
            with suppress(Newer):
                self._take_picture(topic, seal.open(topic, payload, Picture))
        elif topic == seal.prefix + "wants":
            with suppress(Newer):
                if (
                    want := seal.open(topic, payload, Want)
                ) and random.random() * self.nodes < HELPERS:
                    self._asked.update(want.pictures[:FETCHES])
        elif topic.startswith(seal.prefix + "people/"):
            try:
                self._take_record(topic, seal.open(topic, payload, Record))
            except Newer:
                self._unreadable.add(topic)

    def step(self, session: Session) -> bool:
        """Returns whether work is left. Raises EdgeError if the gallery cannot be used."""
        self.refresh()
        self._fetch(session)
        if self._gathering():
            return True
        news = [r for key, r in self._news.items() if _teaches(r, self.own.get(key))]
        if news or self._pictures:
            self._replica.merge(news, self._pictures)
            self.refresh(edited_here=False)
        self._news, self._pictures = {}, []
        self._plan()
        self._send(session)
        return bool(self._due or self._lacking or self._fetching)

    def refresh(self, *, edited_here: bool = True) -> None:
        if (stamp := self._replica.gallery.stamp()) == self._stamp and edited_here:
            return
        revision = self._replica.gallery.revision()
        if revision != self._revision:
            before, self.own = self.own, self._replica.records()
            for key in before.keys() - self.own.keys():  # the file has been replaced
                self._sum ^= _hash(before[key])
            for key in (key for key, record in self.own.items() if record != before.get(key)):
                self._keys[record_topic(self._seal, key)] = key
                self._unsure.add(key)
                self._sum ^= _hash(self.own[key]) ^ _hash(before.get(key))
                if edited_here and self._revision:
                    self._due[key] = 0
        self._stamp, self._revision = stamp, revision

    def _gathering(self) -> bool:
        """A record waits a moment for its pictures, so that they make one write to the card."""
        now = time.monotonic()
        self._gathered_at = min(self._gathered_at, now)
        plain = len(self._pictures) < FETCHES and all(r.enrolled for r in self._news.values())
        if self._fetching and self._news and plain and now - self._gathered_at < GATHER_S:
            return True
        self._gathered_at = math.inf
        return False

    def _take_record(self, topic: str, record: Record | None) -> None:
        self._unreadable.discard(topic)
        if not (key := record.key if record else self._keys.get(topic)):
            return
        self._unsure.add(key)
        before = self._brokers.pop(key, None)
        if record:
            self._brokers[key], self._news[key] = record, merged(record, self._news.get(key))
            own = self.own.get(key)
            held = own.views if own and own.generation == record.generation else frozenset()
            self._lacking |= dict.fromkeys(
                (key, record.generation, uid) for uid in record.views - held
            )
            for each in filter(None, (before, record)):
                self._dead.update(_outlived(each, merged(self._news[key], self.own.get(key))))

    def _take_picture(self, topic: str, picture: Picture | None) -> None:
        if picture:
            try:
                checked_view(picture.png, picture.points)
            except InputError:
                self._seal.dropped["bad"] += 1
                return
            self._pictures.append(picture)
            self._fetched.append(topic)
            del self._fetching[topic]

    def _plan(self) -> None:
        spread_s = min(SPREAD_S_A_NODE * self.nodes, MOST_SPREAD_S)
        for key in self._unsure & self.own.keys():
            own, theirs = self.own[key], self._brokers.get(key)
            if merged(own, theirs) == theirs:
                self._due.pop(key, None)
            else:
                self._due.setdefault(key, time.monotonic() + random.uniform(0.05, spread_s))
        self._unsure = set()

    def _send(self, session: Session) -> None:
        now, seal = time.monotonic(), self._seal
        for key in sorted(
            (k for k, at in self._due.items() if at <= now), key=self._due.__getitem__
        )[:SENDS_A_TURN]:
            del self._due[key]
            topic, theirs = record_topic(seal, key), self._brokers.get(key)
            if topic in self._unreadable or key not in self.own:
                continue
            whole = self._brokers[key] = merged(self.own[key], theirs)
            same = theirs and theirs.generation == whole.generation
            self._upload(session, whole, whole.views - (theirs.views if theirs and same else set()))
            session.publish(topic, seal.close(topic, whole), retain=True)
            self._dead.update(_outlived(theirs, whole) if theirs else ())
        for key, generation, uid in self._asked:
            if key in self.own and self.own[key].generation == generation:
                self._upload(session, self.own[key], frozenset([uid]))
        for wanted in self._dead:
            session.publish(picture_topic(seal, wanted), b"", retain=True)
        self._asked, self._dead = set(), set()
        session.settle()

    def _upload(self, session: Session, record: Record, uids: frozenset[str]) -> None:
        for picture in self._replica.pictures(record, uids) if uids else ():
            topic = picture_topic(self._seal, (record.key, record.generation, picture.uid))
            session.publish(topic, self._seal.close(topic, picture), retain=True)

    def _fetch(self, session: Session) -> None:
        now = time.monotonic()
        overdue = [topic for topic, (_, at) in self._fetching.items() if now - at > FETCH_S]
        lost = [self._fetching.pop(topic)[0] for topic in overdue]
        if done := self._fetched + overdue:
            session.unsubscribe(done)
        self._fetched = []
        if lost := list(filter(self._still_wanted, lost)):
            topic = self._seal.prefix + "wants"
            session.publish(topic, self._seal.close(topic, Want(lost)))
            self._lacking |= dict.fromkeys(lost)
        fresh = {}
        for wanted in list(islice(self._lacking, FETCHES - len(self._fetching))):
            del self._lacking[wanted]
            topic = picture_topic(self._seal, wanted)
            if self._still_wanted(wanted) and topic not in self._fetching:
                fresh[topic] = wanted, now
        if fresh:
            self._fetching |= fresh
            session.subscribe(fresh, qos=0)

    def _still_wanted(self, wanted: Wanted) -> bool:
        key, generation, uid = wanted
        own, told = self.own.get(key), self._news.get(key)
        if told and (not own or told.generation > own.generation):
            return told.generation == generation
        return bool(own and own.generation == generation and uid not in own.views | own.removed)


def _hash(record: Record | None) -> int:
    state = record and (record.key, record.generation, record.name, sorted(record.views))
    return int(hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:12], 16) if state else 0


def _teaches(record: Record, own: Record | None) -> bool:
    """Does it hold anything new, apart from views, which count once their pictures are here?"""
    whole = merged(record, own)
    return not own or any(
        getattr(whole, f) != getattr(own, f) for f in ("generation", "name", "version", "removed")
    )


def _outlived(old: Record, new: Record) -> Iterator[Wanted]:
    dead = old.views if new.generation > old.generation else old.views & new.removed
    return ((old.key, old.generation, uid) for uid in dead)
