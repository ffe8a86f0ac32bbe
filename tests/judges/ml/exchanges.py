"""Queries and replies in two styles. A reply fits when its style is the query's."""

from dataclasses import replace

from sklearn.metrics import roc_auc_score

from annotation.rubrics.parsing import parse_rubric
from tests.judges.ml.clips import clip, missing_file, scores_of, tone

SOURCE = """
key: exchange
dimensions:
  - {key: fitness, type: scale, min: 1, max: 5, uses_context: true}
"""
RUBRIC = parse_rubric(SOURCE)
STYLES = {"low": 130, "high": 320}


def exchanges(scenarios, first=0):
    """Every reply follows both styles of its query, so neither recording alone tells the label."""
    clips = []
    for number in range(first, first + scenarios):
        for style, asked in STYLES.items():
            query = clip("query", tone(asked + number % 9, 0.3, seed=number))
            for manner, answered in STYLES.items():
                audio = tone(answered - number % 7, 0.2, seed=number)
                ratings = [{"fitness": 5 if manner == style else 1}]
                about = {"scenario": str(number), "style": style, "manner": manner}
                reply = clip(f"{number}-{style}-{manner}", audio, ratings, **about)
                clips.append(replace(reply, query=query))
    return clips


def without_queries(clips):
    return [replace(each, query=None) for each in clips]


def with_lost_query(each):
    return replace(each, query=replace(each.query, audio_sha256="lost", read_audio=missing_file))


def auroc(judge, clips, cache):
    fits = [each.answers("fitness") == [5] for each in clips]
    return roc_auc_score(fits, scores_of(judge.predict(clips, cache), "fitness"))


def assert_needs_its_query(judge, each, cache):
    clips = [replace(each, query=None), with_lost_query(each), each]
    absent, lost, whole = judge.predict(clips, cache)
    assert absent.scores == lost.scores == {"fitness": None}
    assert "no prompt_audio" in absent.error
    assert lost.error == "The query cannot be read: No such file or directory"
    assert whole.error is None
    assert 1 <= whole.scores["fitness"] <= 5


TRAIN, DEV, TEST = exchanges(8), exchanges(3, 20), exchanges(6, 40)
