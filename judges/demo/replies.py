"""The made-up systems that answer a spoken query, each defined by how much it notices."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from judges.demo.voices import MOODS, VOICES, Delivery

REPLY_FAULTS = ("plain_words", "flat_emotion", "misread")
REPLY_VOICES = {"en": "ljspeech", "zh": "espeak-female"}


class Replier(NamedTuple):
    # Systems share a voice, so a slight shift keeps one's recording from being another's.
    semitones: float
    # The chance of each set of faults.
    chances: dict[tuple[str, ...], float]


REPLIERS = {
    "demo-attentive": Replier(0.0, {(): 1.0}),
    "demo-uneven": Replier(0.5, {(): 0.35, ("flat_emotion",): 0.35, ("misread",): 0.3}),
    "demo-text-only": Replier(-0.5, {("plain_words", "flat_emotion"): 1.0}),
}


class Utterance(NamedTuple):
    line: str
    voice: str
    delivery: Delivery


def query_of(scenario: dict[str, Any], style: str) -> Utterance:
    spoken = scenario["styles"][style]
    return Utterance(scenario["script"], spoken["voice"], MOODS[spoken["mood"]])


def draw_reply_faults(system: str, rng: np.random.Generator) -> tuple[str, ...]:
    chances = REPLIERS[system].chances
    return list(chances)[rng.choice(len(chances), p=list(chances.values()))]


def reply_of(
    scenario: dict[str, Any], style: str, system: str, faults: tuple[str, ...]
) -> Utterance:
    """A system that misreads the speaker gives the reply that suits the other style."""
    [other_style] = set(scenario["styles"]) - {style}
    heard = scenario["styles"][other_style if "misread" in faults else style]
    mood = MOODS["level" if "flat_emotion" in faults else heard["reply_mood"]]
    return Utterance(
        scenario["plain"] if "plain_words" in faults else heard["reply"],
        REPLY_VOICES[VOICES[heard["voice"]].language],
        replace(mood, semitones=mood.semitones + REPLIERS[system].semitones),
    )
