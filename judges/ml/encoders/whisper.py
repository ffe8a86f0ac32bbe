"""A frozen Whisper encoder: the mean and deviation over time of every layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from annotation.errors import Refusal
from annotation.progress import Progress
from judges.ml.encoders.base import SAMPLE_RATE, EncodeAudio
from judges.ml.encoders.pooling import pool_layers
from judges.ml.encoders.pretrained import PretrainedEncoder
from judges.ml.encoders.runtime import fastest_arithmetic, loading, one_core_per_call

VERSION = 1
FILES = ("config.json", "preprocessor_config.json")


class WhisperEncoder(PretrainedEncoder):
    method = f"whisper-v{VERSION}"
    files = FILES

    @contextmanager
    def open(self, progress: Progress) -> Iterator[EncodeAudio]:
        folder = self.fetch(progress)
        from transformers import AutoConfig, WhisperFeatureExtractor, WhisperModel

        device, dtype = fastest_arithmetic()
        with loading(self.name):
            model_type = AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type
            if model_type != "whisper":
                raise Refusal(f"{self.name} is a {model_type} model; the probe needs a Whisper.")
            spectrogram = WhisperFeatureExtractor.from_pretrained(folder)
            network = WhisperModel.from_pretrained(folder, dtype=dtype).encoder.to(device).eval()
        progress.log(f"Running {self.name} on {device} in {str(dtype).removeprefix('torch.')}.")
        run = partial(_run_window, network, spectrogram)
        with one_core_per_call():
            yield partial(pool_layers, run, spectrogram.n_samples)


def _run_window(network: Any, spectrogram: Any, window: np.ndarray) -> Any:
    import torch

    mel = spectrogram(window, sampling_rate=SAMPLE_RATE, padding="longest")
    return _run_layers(network, torch.as_tensor(np.asarray(mel.input_features)))


def _run_layers(network: Any, mel: Any) -> Any:
    """Layers by frames by width. The encoder's own forward pass insists on 30 s of input."""
    import torch
    from torch.nn.functional import gelu

    mel = mel.to(network.device, network.dtype)
    hidden = gelu(network.conv2(gelu(network.conv1(mel)))).permute(0, 2, 1)
    states = [hidden + network.embed_positions.weight[: hidden.shape[1]]]
    for layer in network.layers:
        states.append(layer(states[-1], None))
    states[-1] = network.layer_norm(states[-1])
    return torch.cat(states).float()
