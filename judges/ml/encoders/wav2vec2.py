"""A frozen wav2vec2, HuBERT or WavLM: the mean and deviation over time of every layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from annotation.progress import Progress
from judges.ml.encoders.base import SAMPLE_RATE, EncodeAudio
from judges.ml.encoders.pooling import pool_layers
from judges.ml.encoders.pretrained import PretrainedEncoder
from judges.ml.encoders.runtime import fastest_arithmetic, loading, one_core_per_call

VERSION = 1
FILES = ("config.json", "preprocessor_config.json")
MODEL_TYPES = ("wav2vec2", "hubert", "wavlm")
# About the longest that these models were pretrained on.
WINDOW_SAMPLES = 15 * SAMPLE_RATE


class Wav2Vec2Encoder(PretrainedEncoder):
    method = f"wav2vec2-v{VERSION}"
    files = FILES

    @contextmanager
    def open(self, progress: Progress) -> Iterator[EncodeAudio]:
        folder = self.fetch(progress)
        from transformers import AutoModel, Wav2Vec2FeatureExtractor

        device, dtype = fastest_arithmetic()
        with loading(self.name):
            normalise = Wav2Vec2FeatureExtractor.from_pretrained(folder)
            network = AutoModel.from_pretrained(folder, dtype=dtype, trust_remote_code=False)
        progress.log(f"Running {self.name} on {device} in {str(dtype).removeprefix('torch.')}.")
        run = partial(_run_window, network.to(device).eval(), normalise)
        with one_core_per_call():
            yield partial(pool_layers, run, WINDOW_SAMPLES)


def _run_window(network: Any, normalise: Any, window: np.ndarray) -> Any:
    import torch

    values = normalise(window, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
    output = network(values.to(network.device, network.dtype), output_hidden_states=True)
    return torch.cat(output.hidden_states).float()
