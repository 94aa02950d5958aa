"""Squash for two, played with your faces, after Gorodnichy's demonstration.

    edgeid run --positions - | python examples/squash.py

Move your head sideways to move your racket. Take turns to return the ball off the wall. You may
cross and hide each other: a racket stays with its track. It needs only the standard library.
"""

import json
import sys
from dataclasses import dataclass, field
from datetime import datetime

COLUMNS, ROWS, REACH, PACE, WAIT_S = 60, 18, 0.1, 0.5, 2.0


@dataclass
class Player:
    mark: str
    track: int | None = None
    name: str = "nobody yet"
    x: float = 0.5
    points: int = 0
    seen_s: float = 0.0


@dataclass
class Game:
    players: list[Player] = field(default_factory=lambda: [Player("A"), Player("B")])
    ball: complex = 0.5 + 0.1j  # the wall is at y = 0, and the rackets at y = 1
    velocity: complex = PACE * (0.4 + 1j)
    turn: int = 0
    now_s: float | None = None

    def step(self, message: dict) -> None:
        now_s = datetime.fromisoformat(message["time"].replace("Z", "+00:00")).timestamp()
        dt_s, self.now_s = min(now_s - (self.now_s or now_s), 0.2), now_s
        faces = {each["track"]: each for each in message["tracks"] if each["face"]}
        for player in self.players:
            if player.track not in faces and now_s - player.seen_s > WAIT_S:
                free = faces.keys() - {each.track for each in self.players}
                player.track = min(free, default=None)
            if seen := faces.get(player.track):
                x, _, w, _ = seen["face"]
                player.x, player.seen_s = 1 - x - w / 2, now_s  # as in a mirror
                player.name = seen["name"] or f"track {player.track}"
        if all(player.track for player in self.players):
            self._fly(dt_s)

    def _fly(self, dt_s: float) -> None:
        self.ball += self.velocity * dt_s
        across, down = self.velocity.real, self.velocity.imag
        if not 0 < self.ball.real < 1:
            across = abs(across) if self.ball.real <= 0 else -abs(across)
        if self.ball.imag <= 0:
            down = PACE
        elif self.ball.imag >= 1 and down > 0:
            off = self.ball.real - self.players[self.turn].x
            self.turn = 1 - self.turn
            if abs(off) <= REACH:
                across, down = PACE * off / REACH, -PACE
            else:
                self.players[self.turn].points += 1
                self.ball = 0.5 + 0.1j
        self.velocity = complex(across, down)

    def screen(self) -> str:
        court = [[" "] * COLUMNS for _ in range(ROWS + 2)]
        court[_at(self.ball.imag, ROWS)][_at(self.ball.real, COLUMNS)] = "o"
        for row, player in enumerate(self.players, ROWS):
            for column in range(_at(player.x - REACH, COLUMNS), _at(player.x + REACH, COLUMNS) + 1):
                court[row][column] = player.mark
        score = "   ".join(f"{each.mark}, {each.name}: {each.points}" for each in self.players)
        rows = ["#" * (COLUMNS + 2), *(f"#{''.join(row)}#" for row in court)]
        return "\n".join([*rows, f"{score}   {self.players[self.turn].mark} to play"])


def _at(share: float, cells: int) -> int:
    return min(max(int(share * cells), 0), cells - 1)


if __name__ == "__main__":
    game = Game()
    for line in sys.stdin:
        game.step(json.loads(line))
        print(f"\033[H\033[J{game.screen()}", flush=True)
