"""A hundred nodes and five hundred people on one broker, and healing after a partition.

A simulated node is the real fleet code and a real gallery, with no camera and no models.
"""

import multiprocessing
import os
import random
import shutil
import time
from contextlib import ExitStack, closing
from multiprocessing.connection import Connection
from pathlib import Path

from edge.config import Config
from edge.demo import scene
from edge.fleet import membership
from edge.fleet.member import Member
from edge.mqtt.access import Access
from edge.nets.cards import choose_pack
from edge.node.board import Board
from edge.recognize.gallery import Gallery
from edge.status import daemons
from tests.commands import wait_for
from tests.fleet.sites import Peer
from tools.appliance.rigs import daemon, options, populate, seconds, site
from tools.evaluation.tables import Rows

NODES, PEOPLE, PROCESSES = 100, 500, 10


def _simulate(folders: list[Path], url: str, pipe: Connection) -> None:
    members = []
    for folder in folders:
        config = Config(state_dir=str(folder), node=folder.name, mqtt=url)
        access, key = Access.of(config), membership.stored_key(folder)
        assert access
        assert key
        members.append(
            Member(access, key, Board(config, True, []), choose_pack("bundled", folder), print)
        )
    while pipe.recv():
        pipe.send([member.status() for member in members])


def _views(state: Path) -> int:
    with Gallery(state).transaction() as db:
        return int(db.execute("SELECT count(*) FROM views").fetchone()[0])


def hundred(models: str) -> Rows:
    with site() as (folder, broker), ExitStack() as stack:
        pack, seed = choose_pack("bundled", folder), folder / "state"
        populate(seed, PEOPLE, pack)
        seconds("fleet", "create", folder / "token", *options(folder))
        states = [shutil.copytree(seed, folder / f"node{n:03}") for n in range(NODES - 1)]
        yield ["The gallery", f"{PEOPLE} people, {Gallery(seed).path.stat().st_size >> 20} MB"]
        os.sync()
        pipes, context = [], multiprocessing.get_context("spawn")
        for index in range(PROCESSES):
            ours, theirs = context.Pipe()
            process = context.Process(
                target=_simulate, args=(states[index::PROCESSES], broker.url, theirs)
            )
            process.start()
            stack.callback(process.kill)
            pipes.append(ours)

        def received() -> int:
            for pipe in pipes:
                pipe.send(True)
            return max(status["received_bytes"] for pipe in pipes for status in pipe.recv())

        def settle() -> int:
            before = -1
            while before != (now := received()):
                before = now
                time.sleep(6)
            return now

        wait_for(lambda: len(broker.retained("edgeid/fleet/+/people/0/+")) > PEOPLE / 32, 300)
        yield ["Received by a node, with an empty broker to refill", f"{settle() / 1e6:.1f} MB"]
        scene.film(video := folder / "room.mp4", [], 400, (160, 120), 2)
        newcomer, started = folder / "new", time.monotonic()
        seconds("fleet", "join", folder / "token", *options(newcomer))
        with daemon(newcomer, source=video, mqtt=broker.url, models=models) as process:
            wait_for(lambda: time.sleep(0.3) or _views(newcomer / "state") == 3 * PEOPLE, 300)
            yield ["A new node has every view", f"{time.monotonic() - started:.0f} s"]
            wait_for(
                lambda: (
                    time.sleep(0.3)
                    or daemons(newcomer / "state")[0].call("fleet")["people"] == PEOPLE
                ),
                300,
            )
            yield ["It can name them all", f"{time.monotonic() - started:.0f} s"]
            before, delays = settle(), []
            yield ["Its memory", f"{process.memory_info().rss / 1e6:.0f} MB"]
            for extra in range(1, 4):
                populate(newcomer / "state", 1, pack, PEOPLE + extra)
                enrolled_at = time.time()
                time.sleep(8)
                wait_for(lambda n=PEOPLE + extra: all(_views(state) == 3 * n for state in states))
                delays.append(
                    max(Gallery(state).path.stat().st_mtime for state in states) - enrolled_at
                )
            yield ["An enrolment reaches all", ", ".join(f"{s:.1f} s" for s in delays)]
            yield ["Received by a node for each", f"{(settle() - before) / 3e3:.0f} KB"]


def healing(models: str) -> Rows:
    with site() as (folder, broker), ExitStack() as stack:
        scene.film(video := folder / "room.mp4", [], 400, (160, 120), 2)
        peers = [
            stack.enter_context(
                closing(Peer(name, folder, broker, source=str(video), realtime=True, models=models))
            )
            for name in "abc"
        ]
        peers[0].do("fleet", "create", folder / "token")
        for peer in peers:
            peer.do("fleet", "join", folder / "token")
            peer.start()
        pack, rng, enrolled = choose_pack(models, folder), random.Random(0), 0
        for fault in ("a partition", "a broker's restart", "a kill"):
            worst_s = 0.0
            for _ in range(4):
                wait_for(
                    lambda: all(peer.told("fleet", "status").get("connected") for peer in peers)
                )
                victim = rng.choice(peers)
                {"a partition": victim.relay.cut, "a kill": victim.kill}.get(fault, broker.close)()
                for peer in peers:
                    populate(peer.gallery.path.parent, 1, pack, enrolled := enrolled + 1)
                time.sleep(rng.uniform(1, 3))
                started, victim.relay.open = time.monotonic(), True
                {"a broker's restart": broker.start, "a kill": victim.start}.get(fault, str)()
                wait_for(
                    lambda n=enrolled: all(_views(p.gallery.path.parent) == 3 * n for p in peers)
                )
                worst_s = max(worst_s, time.monotonic() - started)
            yield [f"Three daemons agree after {fault}, the worst of four", f"{worst_s:.1f} s"]
