"""The plots of docs/accuracy.md: visits named on the left, and strangers named on the right."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.ticker import PercentFormatter

LIMIT = 0.01
COLOURS = {"Baseline": "#999999", "Pretrained pack": "#0072b2", "Bundled pack": "#e69f00"}


def plot(
    path: Path, title: str, ticks: Sequence[object], series: Mapping[str, Sequence[Sequence[float]]]
) -> None:
    """Each series has a pair of shares for each tick."""
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "edgeid"}
    figure, panels = pyplot.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    places, width = np.arange(len(ticks)), 0.8 / len(series)
    for column, (panel, label) in enumerate(
        zip(panels, ("Visits named", "Strangers named"), strict=True)
    ):
        for index, (name, pairs) in enumerate(series.items()):
            shift = width * (index - (len(series) - 1) / 2)
            heights = [pair[column] for pair in pairs]
            panel.bar(places + shift, heights, width, label=name, color=COLOURS[name])
        panel.set(title=label, xlabel=title, xticks=places, xticklabels=[*map(str, ticks)])
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylim(0, 1)
    panels[1].axhline(LIMIT, color="black", linestyle=":", linewidth=1)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    figure.savefig(path, metadata={"Date": None})
