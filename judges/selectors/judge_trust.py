"""What a reader needs to know before trusting a judge's leaderboard."""

from collections import Counter
from typing import Any

from django.db.models import Exists, OuterRef

from annotation.formats.languages import primary_language
from annotation.models import ReleaseClip
from annotation.stats.leaderboard.entries import Entries
from annotation.stats.leaderboard.judge_agreement import rank_agreement
from judges.models import Judge
from judges.selectors.judges import get_evaluation
from judges.selectors.leaderboards import View, column

UNSTATED = "unstated"


def judge_facts(judge: Judge, entries: Entries, view: View) -> dict[str, Any]:
    clips = entries.clips[~entries.clips["dropped"]]
    shown = clips
    for name in ("language", "category"):
        shown = shown[shown[name] == value] if (value := getattr(view, name)) else shown
    assert entries.judged is not None
    tested, scored = _tested_on(judge), entries.judged.index
    kinds = Counter(zip(shown["language"], shown["source"], strict=True))
    return {
        "name": judge.name,
        "version": judge.version,
        "warnings": get_evaluation(judge, "test").report["warnings"],
        "agreement": rank_agreement(entries, **view.narrowing),
        "validated": [
            {
                "language": language or UNSTATED,
                "source": source or UNSTATED,
                "clips": count,
                "validation_clips": tested[language, source],
            }
            for (language, source), count in sorted(kinds.items())
        ],
        "trained_on": int(shown["trained_on"].sum()),
        "unscored": int((~clips.index.isin(scored)).sum()),
    }


def _tested_on(judge: Judge) -> Counter[tuple[str, str]]:
    """Clips by language and source. Dev clips chose its settings, so they are no validation."""
    tests = judge.evaluations.exclude(split="dev").filter(release__withdrawn_at=None)
    in_a_test = Exists(tests.filter(release=OuterRef("release"), split=OuterRef("split")))
    copies = ReleaseClip.objects.filter(in_a_test, release__in=tests.values("release"))
    rows = copies.values_list("clip_id", column("language"), column("source")).distinct()
    return Counter((primary_language(language), source.lower()) for _, language, source in rows)
