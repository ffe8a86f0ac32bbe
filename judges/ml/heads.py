"""The settings of one dimension's regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from annotation.progress import Progress
from annotation.rubrics.definition import Dimension
from judges.ml.examples import Example
from judges.ml.kernels import KernelSettings
from judges.ml.labels import clip_weights, noise_ratio, score_range
from judges.ml.tuning import Choice


@dataclass(frozen=True)
class Head:
    """One dimension's regression, apart from its weights."""

    key: str
    lowest: float
    highest: float
    mean: float
    training_clips: int
    sharpness: float
    context_weight: float
    penalty: float
    chosen_on: str
    held_out_rmse: float
    noise_ratio: float = 0
    is_chance: bool = False
    context_focus: str | None = None
    query_sharpness: float = 0
    words_share: float = 0

    def to_unit(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.lowest) / (self.highest - self.lowest)

    @property
    def kernel(self) -> KernelSettings:
        about_context = self.context_weight, self.context_focus
        return KernelSettings(
            self.sharpness, *about_context, self.query_sharpness, self.words_share
        )


def make_head(
    dimension: Dimension, choice: Choice, train: Sequence[Example], progress: Progress
) -> Head:
    answers = [given for clip in train if (given := clip.answers(dimension.key))]
    clips = len(answers)
    ratio = noise_ratio(answers, choice.held_out_rmse**2)
    worth = clip_weights(np.array([len(given) for given in answers]), ratio)
    progress.log(
        f"{dimension.key}: {clips} training clips, "
        f"{'with' if choice.kernel.context_weight else 'without'} context, "
        f"{'with the query, ' * bool(choice.kernel.query_sharpness)}"
        f"root mean squared error {choice.held_out_rmse:.2f} on {choice.chosen_on}."
    )
    return Head(
        dimension.key,
        *score_range(dimension),
        mean=float(np.average([fmean(given) for given in answers], weights=worth)),
        training_clips=clips,
        sharpness=choice.kernel.sharpness,
        context_weight=choice.kernel.context_weight,
        context_focus=choice.kernel.focus,
        query_sharpness=choice.kernel.query_sharpness,
        words_share=choice.kernel.words_share,
        penalty=choice.penalty,
        chosen_on=choice.chosen_on,
        held_out_rmse=choice.held_out_rmse,
        noise_ratio=ratio,
        is_chance=dimension.type == "yes_no",
    )
