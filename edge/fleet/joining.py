"""What joining a fleet would do to this node's gallery, from what the broker retains."""

import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from edge.config import Config
from edge.enrol.subject import OTHER_PERSON_SHARE
from edge.fleet.membership import Key
from edge.fleet.records import Picture, Record, key_of
from edge.fleet.seal import Newer, Seal
from edge.fleet.sync import listen, picture_topic
from edge.mqtt.access import Access
from edge.mqtt.link import Session
from edge.nets.cards import choose_pack
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery, Person, StoredView
from edge.recognize.remembered import load_vectors, unpacked

QUIET_S, PICTURES_COMPARED = 0.2, 3


class Fleet(NamedTuple):
    records: dict[str, Record]
    unlike: list[Person]  # who have one name here and in the fleet, but another face


def survey(access: Access, secret: bytes, config: Config, shared: set[str]) -> Fleet:
    """`shared` holds the keys of those whom this node has from the fleet. Raises EdgeError."""
    seal, retained = Seal(Key(1, secret)), dict[str, bytes]()
    gallery, records, unlike = Gallery(config.state_path), {}, []
    with closing(
        Session(access, None, lambda m: retained.update({m.topic: m.payload}), threading.Event())
    ) as session:
        listen(session, seal)
        time.sleep(QUIET_S)
        for topic, payload in retained.copy().items():
            with suppress(Newer):
                if "/people/" in topic and (record := seal.open(topic, payload, Record)):
                    records[record.key] = record
        both = [p for p, *_ in gallery.people() if key_of(p.id) in records.keys() - shared]
        if not (both and config.recognition):
            return Fleet(records, [])
        embedder = Embedder(choose_pack(config.models, config.state_path))
        own = load_vectors(gallery, embedder, cache=False)
        for person in both:
            record = records[key_of(person.id)]
            uids = sorted(record.views)[:PICTURES_COMPARED]
            topics = [picture_topic(seal, (record.key, record.generation, uid)) for uid in uids]
            for _ in range(2 * bool(topics)):  # the second answer comes after the pictures
                session.subscribe(topics, qos=0)
                session.settle()
            with suppress(Newer):
                pictures = filter(
                    None, (seal.open(t, retained.pop(t, b""), Picture) for t in topics)
                )
                theirs = [embedder(unpacked(StoredView(p.png, p.points, None))) for p in pictures]
                least = OTHER_PERSON_SHARE * embedder.card.same_person_cosine
                if (
                    theirs
                    and person in own
                    and (own[person][:, 0] @ np.array(theirs).T).max() < least
                ):
                    unlike.append(person)
    return Fleet(records, unlike)
