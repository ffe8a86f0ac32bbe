"""Rated clips as training items, with their audio put where every process can read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from annotation.errors import Refusal
from annotation.progress import Progress
from annotation.rubrics.definition import RubricSpec
from judges.ml.audio_llm.inputs import Prompter, UnusableClip, read_query, read_recording
from judges.ml.audio_llm.questions import Question
from judges.ml.audio_llm.run import Item
from judges.ml.examples import Example


@dataclass
class Prepared:
    items: list[Item] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)
    # Why, by clip.
    left_out: dict[str, str] = field(default_factory=dict)


def prepare(
    examples: Sequence[Example],
    rubric: RubricSpec,
    questions: Sequence[Question],
    prompter: Prompter,
    scratch: Path,
    progress: Progress,
) -> Prepared:
    tokens = {
        each.key: dict(zip(each.values, prompter.answer_tokens(each), strict=True))
        for each in questions
    }
    prepared = Prepared()
    for example in examples:
        progress.advance()
        texts = {
            q.key: q.about(rubric, example.context) for q in questions if example.answers(q.key)
        }
        if not texts:
            continue
        try:
            recording = read_recording(example)
            windows = prompter.windows(recording)
            query = read_query(example) if example.query else None
            query_windows = [] if query is None else prompter.windows(query, "query")
            for text in texts.values():
                prompter.require_room(windows, text, query_windows)
        except UnusableClip as problem:
            prepared.left_out[example.id] = str(problem)
            progress.log(f"Left out {example.id}. {problem}")
            continue
        name, query_name = _put(scratch, recording), _put(scratch, query) if query else None
        prepared.answered.update(texts)
        for key, text in texts.items():
            prepared.items.append(Item(name, text, _targets(example, key, tokens[key]), query_name))
    return prepared


def _put(scratch: Path, recording: bytes) -> str:
    name = sha256(recording).hexdigest()
    (scratch / name).write_bytes(recording)
    return name


def _targets(example: Example, key: str, tokens: dict[float, int]) -> list[int]:
    answers = example.answers(key)
    if strays := [answer for answer in answers if answer not in tokens]:
        raise Refusal(f"{example.id} has the answer {strays[0]:g}, which is not on {key}'s scale.")
    return [tokens[answer] for answer in answers]
