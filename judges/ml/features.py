"""From clips to vectors. All of them go through the cache, so few need be in memory at once."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from annotation.audio.decoding import AudioError, load_mono
from annotation.progress import Progress
from judges.ml.cache import VectorCache
from judges.ml.context_features import ContextFeatures
from judges.ml.encoders.base import SAMPLE_RATE, AudioEncoder, EncodeAudio
from judges.ml.examples import Example
from judges.ml.queries import NO_QUERY, queries_of, unreadable_query
from judges.ml.threads import map_in_threads

CHUNK = 512


@dataclass(frozen=True)
class Features:
    """A row per clip. `context` has no columns when the judge does not read it."""

    audio: np.ndarray
    context: np.ndarray
    # So many of the first context columns describe the person, and the rest the moment.
    person_width: int = 0
    # For a judge that hears queries: their audio, and as its context what each reply says.
    exchange: "Features | None" = None


class AudioFeatures:
    def __init__(
        self,
        encoder: AudioEncoder,
        cache_dir: Path,
        noun: str = "Audio features",
        activity: str = "Listening to the recordings",
    ) -> None:
        self.encoder, self.noun, self.activity = encoder, noun, activity
        self.cache = VectorCache(cache_dir, encoder.identity)

    def prepare(
        self, examples: Sequence[Example], progress: Progress
    ) -> Generator[tuple[Example, str], None, None]:
        """Fill the cache, yielding each clip whose audio cannot be read, with the cause."""
        progress.stage("Looking for cached features", len(examples))
        missing: dict[str, list[Example]] = {}
        for example in examples:
            if self.cache.get(example.audio_sha256) is None:
                missing.setdefault(example.audio_sha256, []).append(example)
            progress.advance()
        cached = len(examples) - sum(map(len, missing.values()))
        progress.log(f"{self.noun} are cached for {cached} of {len(examples)} clips.")
        if not missing:
            return

        with self.encoder.open(progress) as encode:
            progress.stage(self.activity, len(missing))
            # Files are read on this thread, since `read_audio` may use its database connection.
            recordings = (_read(clips[0]) for clips in missing.values())
            with closing(map_in_threads(partial(_vector_or_cause, encode), recordings)) as results:
                for (key, clips), result in zip(missing.items(), results, strict=True):
                    if isinstance(result, str):
                        yield from ((clip, result) for clip in clips)
                    else:
                        self.cache.put(key, result)
                    progress.advance()

    def load(self, examples: Sequence[Example]) -> np.ndarray:
        return np.stack([self.cache.require(example.audio_sha256) for example in examples])


def _read(example: Example) -> bytes | OSError:
    try:
        return example.read_audio()
    except OSError as error:
        return error


def _vector_or_cause(encode: EncodeAudio, data: bytes | OSError) -> np.ndarray | str:
    if isinstance(data, OSError):
        return data.strerror or str(data) or type(data).__name__
    try:
        vector = encode(load_mono(data, rate=SAMPLE_RATE))
    except AudioError as error:
        return str(error)
    return vector if np.isfinite(vector).all() else "its features are not finite numbers"


class Meanings(Protocol):
    @property
    def identities(self) -> list[str]: ...

    def prepare(self, examples: Sequence[Example], progress: Progress) -> dict[str, str]: ...

    def load(self, examples: Sequence[Example]) -> np.ndarray: ...


@dataclass(frozen=True)
class FeatureSource:
    audio: AudioFeatures
    context: ContextFeatures | None
    hears_query: bool = False
    meanings: Meanings | None = None

    @property
    def identities(self) -> list[str]:
        rest = [name for part in (self.context, self.meanings) if part for name in part.identities]
        return [self.audio.encoder.identity, *rest]

    def prepare_exchanges(self, clips: Sequence[Example], progress: Progress) -> list[str | None]:
        """For clips whose own audio is cached: fill in the rest, and give each one's error."""
        if not self.hears_query:
            return [None] * len(clips)
        failures = self.audio.prepare(queries_of(clips), progress)
        unheard = {query.audio_sha256: unreadable_query(why) for query, why in failures}
        errors = [unheard.get(c.query.audio_sha256) if c.query else NO_QUERY for c in clips]
        if not self.meanings:
            return errors
        heard = [clip for clip, error in zip(clips, errors, strict=True) if not error]
        causes = self.meanings.prepare(heard, progress)
        unread = {key: f"The audio cannot be read: {why}" for key, why in causes.items()}
        return [error or unread.get(c.audio_sha256) for c, error in zip(clips, errors, strict=True)]

    def load(self, examples: Sequence[Example]) -> Features:
        nothing = np.empty((len(examples), 0), np.float32)
        person, moment = self.context.load(examples) if self.context else (nothing, nothing)
        exchange = None
        if self.hears_query:
            said = self.meanings.load(examples) if self.meanings else nothing
            exchange = Features(self.audio.load(queries_of(examples)), said)
        context = np.hstack([person, moment])
        return Features(self.audio.load(examples), context, person.shape[1], exchange)
