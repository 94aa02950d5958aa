"""Markdown tables, printed as their rows come."""

from collections.abc import Iterable, Iterator

Rows = Iterator[list[str]]


def print_table(heads: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
