"""What each reply says, as an embedding, so that its words can meet the query as its tone does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotation.progress import Progress
from judges.ml.cache import VectorCache
from judges.ml.context_features import embed_missing
from judges.ml.encoders.text import TextEncoder
from judges.ml.examples import Example
from judges.ml.words import WordFeatures, WordSettings


class ReplyMeanings:
    def __init__(self, settings: WordSettings, cache_dir: Path) -> None:
        self.words = WordFeatures(settings, cache_dir)
        self.encoder = TextEncoder(str(settings.text_model))
        self.cache = VectorCache(cache_dir, self.encoder.identity)

    @property
    def identities(self) -> list[str]:
        return [*self.words.identities, self.encoder.identity]

    def prepare(self, examples: Sequence[Example], progress: Progress) -> dict[str, str]:
        """Fill the cache. Returns why a recording could not be transcribed, by its hash."""
        causes = self.words.prepare(examples, progress)
        texts = {self._text(clip) for clip in examples if clip.audio_sha256 not in causes}
        embed_missing(self.encoder, self.cache, texts, "Reading the replies", progress)
        return causes

    def load(self, examples: Sequence[Example]) -> np.ndarray:
        """A row per clip, of NaN where its words are not known."""
        vectors = np.stack([self.cache.require(self._text(clip)) for clip in examples])
        vectors[[self.words.said(clip) is None for clip in examples]] = np.nan
        return vectors

    def can_know(self, examples: Sequence[Example]) -> bool:
        return bool(self.words.heard) or any(map(self.words.said, examples))

    def _text(self, clip: Example) -> str:
        return said.text if (said := self.words.said(clip)) else ""
