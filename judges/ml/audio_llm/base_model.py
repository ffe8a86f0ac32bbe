"""The pretrained model: how large it is, and where its files are."""

from pathlib import Path

import torch
from transformers import AutoConfig, Qwen2AudioForConditionalGeneration

from annotation.errors import Refusal
from annotation.progress import Progress
from judges.ml.audio_llm.kind import DEFAULT_MODEL
from judges.ml.encoders.hub import config_source, model_folder
from judges.ml.encoders.runtime import loading

FILES = ("config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json")
# Known, so that a machine that is too small is refused without the network.
DEFAULT_PARAMETERS = 8_400_000_000


def count_parameters(name: str) -> int:
    """Reads only the configuration, and refuses any other architecture."""
    if name == DEFAULT_MODEL:
        return DEFAULT_PARAMETERS
    with loading(name):
        config = AutoConfig.from_pretrained(config_source(name), trust_remote_code=False)
        if config.model_type != "qwen2_audio":
            raise Refusal(
                f"The audio-llm judge needs a Qwen2-Audio model, and {name} is {config.model_type}."
            )
        with torch.device("meta"):
            return Qwen2AudioForConditionalGeneration(config).num_parameters()


def fetch(name: str, progress: Progress) -> Path:
    # transformers 5 saves the feature extractor under another name, which it finds by itself.
    return model_folder(name, ("config.json",) if Path(name).is_dir() else FILES, progress)
