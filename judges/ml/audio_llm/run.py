"""One training run as plain data, so that every process works from the same plan."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from math import ceil, cos, pi
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Item:
    """One clip and one dimension."""

    recording: str
    text: str
    # The token of each rater who answered.
    answers: list[int]
    # The checkpoint's folder is named for the queries, so the fingerprint can do without.
    query: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Draw:
    item: Item
    target: int
    # For dropout. Each example has its own, so resuming needs no generator's state.
    seed: int


@dataclass(frozen=True)
class Run:
    model_folder: str
    model_identity: str
    scratch: str
    checkpoint: str
    seed: int
    options: dict[str, Any]
    train: list[Item]
    dev: list[Item]

    @property
    def steps_per_epoch(self) -> int:
        return ceil(len(self.train) / self.options["batch_size"])

    @property
    def steps(self) -> int:
        return self.steps_per_epoch * self.options["epochs"]

    def fingerprint(self) -> str:
        """Tells when a model was replaced, or a clip became readable, since the checkpoint."""
        content = repr([self.model_identity, self.train, self.dev])
        return hashlib.sha256(content.encode()).hexdigest()

    def learning_rate(self, steps_done: int) -> float:
        return self.options["learning_rate"] * (1 + cos(pi * steps_done / self.steps)) / 2

    def batches(self) -> Iterator[list[Draw]]:
        """Each epoch has a new order, and draws each item's rater anew."""
        random, size = np.random.default_rng(self.seed), self.options["batch_size"]
        for _ in range(self.options["epochs"]):
            items = [self.train[index] for index in random.permutation(len(self.train))]
            draws = [
                Draw(item, int(random.choice(item.answers)), int(random.integers(2**63)))
                for item in items
            ]
            for start in range(0, len(draws), size):
                yield draws[start : start + size]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, path: Path) -> "Run":
        fields = json.loads(path.read_bytes())
        splits = {name: [Item(**item) for item in fields[name]] for name in ("train", "dev")}
        return cls(**fields | splits)
