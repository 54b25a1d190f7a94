#!/usr/bin/env python3
"""Draws the plots of docs/guide/study.md from the summaries of its sweeps.

Usage: plot.py FOLDER [PLOT-FOLDER]

FOLDER holds any of noise.csv, zones.csv, leaders.csv and staleness.csv, as `covey sweep --summary`
wrote them. Each becomes an SVG file of the same name. It needs matplotlib.
"""
import csv
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import rcParams  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

Row = dict[str, str]
Axes = Any

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
MARKERS = "os^D"


def draw_series(axes: Axes, rows: list[Row], across: Callable[[Row], float], metric: str,
                style: int, label: str) -> None:
    """Draws a line through a metric's means, with error bars of one standard error."""
    axes.errorbar([across(row) for row in rows],
                  [float(row[f"{metric}_mean"]) for row in rows],
                  [float(row[f"{metric}_se"] or 0) for row in rows],
                  color=COLOURS[style % len(COLOURS)], marker=MARKERS[style % len(MARKERS)],
                  markersize=4, linewidth=1.2, capsize=2, label=label)


def value_of(key: str) -> Callable[[Row], float]:
    return lambda row: float(row[key])


def split_by(rows: list[Row], key: str) -> dict[str, list[Row]]:
    """Groups the rows by their value for a key, keeping the order of the file."""
    parts: dict[str, list[Row]] = {}
    for row in rows:
        parts.setdefault(row[key], []).append(row)
    return parts


def draw_noise(axes: Axes, rows: list[Row]) -> None:
    draw_series(axes, rows, value_of("groups.particles.noise"), "polarisation", 0, "400 particles")
    axes.axhline(math.sqrt(math.pi / (4 * 400)), color="grey", linestyle=":",
                 label="400 random headings")
    axes.set(xlabel="noise (radians)", ylabel="polarisation", ylim=(0, 1.03))


def draw_zones(axes: Axes, rows: list[Row]) -> None:
    radius = value_of("groups.fish.orientation_radius")
    draw_series(axes, rows, radius, "polarisation", 0, "polarisation")
    draw_series(axes, rows, radius, "angular_momentum", 1, "angular momentum")
    for row in rows:
        axes.text(radius(row), 1.04, row["x-state"].replace(" ", "\n"), ha="center", va="bottom",
                  fontsize="small")
    axes.set(xlabel="orientation radius", xlim=(0.3, 11.8), ylim=(0, 1.19),
             yticks=[0, 0.25, 0.5, 0.75, 1])


def draw_leaders(axes: Axes, rows: list[Row]) -> None:
    def percent(row: Row) -> float:
        return 100 * float(row["groups.informed.count"]) / float(row["x-school"])

    for style, (size, school) in enumerate(split_by(rows, "x-school").items()):
        draw_series(axes, school, percent, "naive.heading_x", style, f"{size} fish")
    axes.set(xlabel="informed fish (%)", ylabel="naive fish's mean heading east")


def draw_staleness(axes: Axes, rows: list[Row]) -> None:
    for style, (cause, runs) in enumerate(split_by(rows, "x-cause").items()):
        draw_series(axes, runs, value_of("cache_age_mean"), "polarisation", style, cause)
    axes.set(xlabel="mean age of the cache (ticks)", ylabel="polarisation")


PLOTS = {"noise": draw_noise, "zones": draw_zones, "leaders": draw_leaders,
         "staleness": draw_staleness}


def plot(summary: Path, picture: Path) -> None:
    with summary.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    PLOTS[summary.stem](axes, rows)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right" if summary.stem == "zones" else "best")
    figure.savefig(picture, metadata={"Date": None, "Creator": None})


def main(arguments: list[str]) -> int:
    summaries = [Path(arguments[0], f"{name}.csv") for name in PLOTS] if arguments else []
    summaries = [summary for summary in summaries if summary.exists()]
    if not summaries or len(arguments) > 2:
        print(__doc__, file=sys.stderr)
        return 2
    # Text stays text and ids are fixed, so that the files are small and the same each time.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "covey"})
    for summary in summaries:
        plot(summary, Path(arguments[-1], f"{summary.stem}.svg"))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
