"""Random samples of each system's clips.

A batch's secret seed puts its scenarios in one random order, and a sample is always a start of that
order. So a larger sample extends a smaller one, and every system is rated on the same scenarios.
"""

import hashlib

import numpy as np
import pandas as pd

# Which clips stay unrated is not random, so only a nearly complete sample can be trusted.
LEAST_RATED_SHARE = 0.95


def in_draw_order(clips: pd.DataFrame, seed: str) -> pd.DataFrame:
    """The clips that can be drawn, with their `place`. A scenario's clips share theirs."""
    able = clips[~clips["dropped"] & ~clips["seen"]]
    units = zip(able["scenario"], able["id"], strict=True)
    places = [_place(seed, f"s{scenario}" if scenario else f"c{clip}") for scenario, clip in units]
    return able.assign(place=np.array(places, dtype=np.int64)).sort_values("place", kind="stable")


def _place(seed: str, unit: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}:{unit}".encode()).digest()[:7])


def draw(clips: pd.DataFrame, seed: str, clips_per_system: int) -> pd.Index:
    """At least so many clips of each system that has them, in whole scenarios."""
    ordered = in_draw_order(clips, seed)
    ahead = ordered.groupby("system")["place"].rank(method="min") - 1
    return ordered.index[ahead < clips_per_system]


def valid_sample(clips: pd.DataFrame, seed: str) -> pd.Index:
    """For each system, the longest start of the order that was drawn whole and is nearly rated.

    A clip that came after the draw had no chance to be in it, and so ends that start. A system
    whose every clip is rated needs no draw.
    """
    valid = []
    for _, own in in_draw_order(clips, seed).groupby("system"):
        settled = (own["rated"] | own["reported"]).to_numpy()
        if settled.all():
            valid.append(own.index)
            continue
        drawn = np.logical_and.accumulate(own["drawn"].to_numpy())
        ends_scenario = ~own["place"].duplicated(keep="last").to_numpy()
        enough = settled.cumsum() >= LEAST_RATED_SHARE * np.arange(1, len(own) + 1)
        if len(ends := np.flatnonzero(drawn & ends_scenario & enough)):
            valid.append(own.index[: ends[-1] + 1])
    return pd.Index(np.concatenate(valid) if valid else [], dtype=np.int64)
