"""The warnings that rest on a control. One that was not run raises nothing, and passes nothing."""

from collections.abc import Iterator
from typing import Any

Figures = dict[str, Any]

# Below these, a comparison of correlations is mostly chance.
FEWEST_CLIPS = 20
REAL_AGREEMENT = 0.2
# Silence keeps a clip's length, which on read speech gives a sound judge 90% of its figure.
KEPT_SHARE = 0.95
# In standard deviations of the judge's scores.
HARDLY_MOVED, CLEARLY_FELL = 0.05, 0.25
NO_LEAD, SMALL_LEAD = 0.02, 0.1
PEOPLE_NOTICE, JUDGE_GUESSES = 0.7, 0.55
MOST_NAMED = 5
SWAPPED_CONTEXT = {"context", "role"}


def ignores_audio(report: Figures) -> Iterator[str]:
    control = report["controls"]["silenced"]
    if control["status"] != "run":
        return
    meaning = "It is going by the text or the length, not by what it hears."
    if "swapped_query" in report["controls"]:
        meaning = "It is going by the query, the text or the length, not by how the reply sounds."
    if all(each["moved"] < HARDLY_MOVED for each in control["dimensions"].values()):
        yield f"The judge gives nearly the same scores when the audio is silence. {meaning}"
    elif _keeps_agreement(control, control["clips"]):
        yield (
            f"With silence for audio the judge still reaches {control['control']:.2f}, against "
            f"{control['judge']:.2f} with it. {meaning}"
        )


def ignores_query(report: Figures) -> Iterator[str]:
    if unmoved := _unmoved(report["controls"].get("swapped_query", {})):
        yield (
            f"On {', '.join(unmoved)} the judge does as well with another clip's query. "
            "It may be rating how good a reply sounds, not how well it suits the user."
        )


def _unmoved(control: Figures) -> list[str]:
    # Where every pairing fits, a sound judge may keep its order of clips, but its scores fall.
    return [
        key
        for key, each in control.get("dimensions", {}).items()
        if each["moved"] < HARDLY_MOVED
        or (_keeps_agreement(each, each["n"]) and each["fell"] < CLEARLY_FELL)
    ]


def ignores_context(report: Figures) -> Iterator[str]:
    unmoved = _unmoved(report["controls"]["shuffled"])
    types = report["controls"]["negatives"].get("types", {})
    missed = {
        key
        for kind in types.keys() & SWAPPED_CONTEXT
        for key, each in types[kind]["dimensions"].items()
        if _misses_negatives(each) and key not in unmoved
    }
    findings = []
    if unmoved:
        findings.append(
            f"On {', '.join(unmoved)} the judge does as well with another clip's context."
        )
    if missed:
        findings.append(
            f"On {', '.join(sorted(missed))} people mark down a clip that is shown with the wrong "
            "context, and the judge does not."
        )
    if findings:
        yield f"{' '.join(findings)} It may be rating how good a clip sounds, not how well it fits."


def no_better_than_metadata(report: Figures) -> Iterator[str]:
    control = report["controls"]["metadata"]
    if control.get("difference") is None or control["clips"] < FEWEST_CLIPS:
        return
    lead, ends = control["judge"] - max(control["control"], 0), control["difference_ci"]
    if lead < NO_LEAD or (lead < SMALL_LEAD and ends and ends[0] <= 0):
        named, rest = control["columns"][:MOST_NAMED], control["columns"][MOST_NAMED:]
        columns = ", ".join(named) + f" and {len(rest)} more" * bool(rest)
        yield (
            f"A predictor that hears nothing and sees only metadata ({columns}) "
            f"reaches {control['control']:z.2f}. The judge's {control['judge']:z.2f} is not "
            "clearly better."
        )


def _keeps_agreement(figures: Figures, clips: int) -> bool:
    if figures["difference"] is None or clips < FEWEST_CLIPS:
        return False
    judge, ends = figures["judge"], figures["difference_ci"]
    if ends is not None and (ends[0] > NO_LEAD or ends[1] > judge / 2):
        return False
    return judge >= REAL_AGREEMENT and figures["control"] >= KEPT_SHARE * judge


def _misses_negatives(figures: Figures) -> bool:
    ends, people = figures["auroc_ci"], figures["human_auroc"]
    return (
        figures["uses_context"]
        and min(figures["negatives"], figures["positives"]) >= FEWEST_CLIPS
        and people >= PEOPLE_NOTICE
        and figures["auroc"] < JUDGE_GUESSES
        and (ends is None or ends[1] < people)
    )
