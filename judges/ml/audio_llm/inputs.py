"""A recording and a question, as the tensors that Qwen2-Audio takes."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoConfig, Qwen2AudioProcessor

from annotation.audio.decoding import load_mono
from annotation.errors import Refusal
from judges.ml.audio_llm.questions import Question
from judges.ml.encoders.runtime import loading
from judges.ml.examples import Example
from judges.ml.queries import NO_QUERY, QUERY_LABEL, REPLY_LABEL

SHORTEST_SECONDS = 0.1
TOKENS_PER_SECOND = 25


class UnusableClip(Refusal):
    """Concerns one clip; the others go on."""


def read_recording(example: Example, noun: str = "audio") -> bytes:
    try:
        return example.read_audio()
    except OSError as error:
        cause = error.strerror or str(error) or type(error).__name__
        raise UnusableClip(f"The {noun} cannot be read: {cause}") from error


def read_query(example: Example) -> bytes:
    if example.query is None:
        raise UnusableClip(NO_QUERY)
    return read_recording(example.query, "query")


class Prompter:
    def __init__(self, folder: Path) -> None:
        with loading(str(folder)):
            self.processor = Qwen2AudioProcessor.from_pretrained(folder)
            self.most_tokens = AutoConfig.from_pretrained(
                folder
            ).text_config.max_position_embeddings
        self.rate = self.processor.feature_extractor.sampling_rate

    def answer_tokens(self, question: Question) -> list[int]:
        spelt = self.processor.tokenizer(question.words, add_special_tokens=False)["input_ids"]
        for word, tokens in zip(question.words, spelt, strict=True):
            if len(tokens) != 1 or spelt.count(tokens) > 1:
                raise Refusal(
                    f"This model has no single token for '{word}', an answer to {question.key}."
                )
        return [tokens[0] for tokens in spelt]

    def windows(self, recording: bytes, noun: str = "audio") -> list[np.ndarray]:
        """Equal parts of at most 30 s, since the processor would cut anything longer."""
        try:
            samples = load_mono(recording, rate=self.rate)
        except Refusal as error:
            raise UnusableClip(f"The {noun} cannot be read: {error}") from error
        if len(samples) < SHORTEST_SECONDS * self.rate:
            raise UnusableClip(f"The {noun} is shorter than {SHORTEST_SECONDS} s.")
        count = ceil(len(samples) / self.processor.feature_extractor.n_samples)
        return np.array_split(samples, count)

    def chat(self, windows: int, text: str, query_windows: int = 0) -> str:
        sound = {"type": "audio", "audio_url": "clip"}
        content = []
        if query_windows:
            query, reply = ({"type": "text", "text": f"{x}\n"} for x in (QUERY_LABEL, REPLY_LABEL))
            content = [query, *[sound] * query_windows, reply]
        # A context must not be able to spell the template's control tokens.
        content += [*[sound] * windows, {"type": "text", "text": text.replace("<|", "< |")}]
        return self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )

    def require_room(
        self, windows: list[np.ndarray], text: str, query: Sequence[np.ndarray] = ()
    ) -> None:
        seconds = sum(map(len, [*query, *windows])) / self.rate
        words = self.processor.tokenizer(self.chat(len(windows), text, len(query)))["input_ids"]
        tokens = len(words) + ceil(seconds * TOKENS_PER_SECOND)
        if tokens > self.most_tokens:
            raise UnusableClip(
                f"The clip is too long: its {seconds:.0f} s of audio and its text take about "
                f"{tokens} tokens, and the model reads {self.most_tokens}."
            )

    def tensors(
        self, windows: list[np.ndarray], text: str, query: Sequence[np.ndarray] = ()
    ) -> Any:
        """The query has windows of its own, so it takes none of the reply's 30 s."""
        return self.processor(
            text=[self.chat(len(windows), text, len(query))],
            audio=[*query, *windows],
            sampling_rate=self.rate,
            return_tensors="pt",
        )
