"""A leaderboard's figures, with everything that is needed to read them."""

from typing import Any

from annotation.models import Batch
from annotation.selectors.agreement import left_out
from annotation.selectors.batches import has_simulated_ratings
from annotation.stats.leaderboard.board import leaderboard
from annotation.stats.leaderboard.entries import Entries, Source
from annotation.stats.sampling import LEAST_RATED_SHARE
from judges.selectors.judge_trust import judge_facts
from judges.selectors.leaderboard_entries import entries_of
from judges.selectors.leaderboards import View, benchmark_of


def leaderboard_document(batch: Batch, view: View) -> dict[str, Any]:
    entries = entries_of(batch, view.judge)
    board = leaderboard(entries, view.source, **view.narrowing)
    registered = {system.label: system for system in batch.systems.all()}
    for row in board["systems"]:
        system = registered.get(row["system"])
        row["name"] = system.name if system else row["system"]
        row["version"], row["kind"] = (system.version, system.kind) if system else (None, None)
    judge = judge_facts(view.judge, entries, view) if view.judge else None
    board["notes"] += _notes(batch, view, entries)
    benchmark = benchmark_of(batch)
    return {
        "batch": batch.name,
        "rubric": str(batch.rubric),
        "benchmark": benchmark
        and {key: getattr(benchmark, key) for key in ("name", "version", "model_written")},
        "simulated": has_simulated_ratings(batch)
        or bool(view.judge and view.judge.release.simulated),
        "judge": judge,
        **board,
    }


def _notes(batch: Batch, view: View, entries: Entries) -> list[dict[str, str]]:
    clips, notes = entries.clips, {}
    if view.source != Source.JUDGE and (excluded := left_out([batch])["excluded_ratings"]):
        notes["excluded_ratings"] = f"{excluded:,} rating(s) of excluded raters are left out."
    if view.source == Source.COMBINED:
        usable = clips[~clips["seen"] & ~clips["dropped"] & ~clips["sampled"]]
        if waiting := int(usable["drawn"].sum()):
            notes["sample_under_way"] = (
                f"{waiting:,} sampled clip(s) do not count yet. A system's sample counts once "
                f"{LEAST_RATED_SHARE:.0%} of it is rated, and must be drawn again after the system "
                "gains clips."
            )
        if chosen := int((usable["rated"] & ~usable["drawn"]).sum()):
            notes["not_random"] = (
                f"{chosen:,} rated clip(s) were not drawn at random, so their ratings do not count."
            )
    return [{"code": code, "text": text} for code, text in notes.items()]
