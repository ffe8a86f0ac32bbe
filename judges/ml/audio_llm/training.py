"""Train an audio-llm judge: check, prepare, fit in one process or many, and collect the adapter."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import torch

from annotation.errors import Conflict, Refusal
from annotation.progress import Progress
from annotation.rubrics.definition import RubricSpec
from judges.ml.audio_llm.base_model import count_parameters, fetch
from judges.ml.audio_llm.checkpoints import read_checkpoint
from judges.ml.audio_llm.inputs import Prompter
from judges.ml.audio_llm.judge import AudioLlmJudge, Record
from judges.ml.audio_llm.kind import AUDIO_LLM, DEFAULT_MODEL
from judges.ml.audio_llm.launch import fit_in_processes
from judges.ml.audio_llm.loop import fit
from judges.ml.audio_llm.memory import require_memory
from judges.ml.audio_llm.preparation import prepare
from judges.ml.audio_llm.questions import question_for
from judges.ml.audio_llm.run import Run
from judges.ml.encoders.hub import model_identity, resolve_name
from judges.ml.encoders.runtime import fastest_arithmetic
from judges.ml.examples import Example
from judges.ml.interface import Recipe, checkpoint_folder
from judges.ml.labels import judged_dimensions
from judges.ml.queries import settle_queries


def train_judge(
    recipe: Recipe,
    rubric: RubricSpec,
    train: Sequence[Example],
    dev: Sequence[Example],
    cache_dir: Path,
    progress: Progress,
) -> AudioLlmJudge:
    options, name = dict(recipe.options), resolve_name(recipe.encoder or DEFAULT_MODEL)
    hears_query, train, dev = settle_queries(train, dev, progress)
    rated = [d for d in judged_dimensions(rubric) if any(clip.answers(d.key) for clip in train)]
    if not rated:
        raise Refusal("No training clip has an answer to a scored scale or yes_no question.")
    questions = [question_for(dimension) for dimension in rated]
    processes = _count_processes(options["processes"], options["batch_size"])
    parameters = count_parameters(name)
    if options["check_memory"]:
        require_memory("Training", name, parameters, processes)
    model = fetch(name, progress)
    prompter = Prompter(model)

    folder = checkpoint_folder(cache_dir, recipe, rubric, train, dev).resolve()
    with _scratch_in(folder) as scratch:
        progress.stage("Checking the recordings", len(train) + len(dev))
        learn = prepare(train, rubric, questions, prompter, scratch, progress)
        if not learn.items:
            clip, cause = next(iter(learn.left_out.items()))
            raise Refusal(f"No training clip can be used. The first is {clip}. {cause}")
        questions = [each for each in questions if each.key in learn.answered]
        watch = prepare(dev, rubric, questions, prompter, scratch, progress)
        run = Run(
            model_folder=str(model),
            model_identity=model_identity(name),
            scratch=str(scratch),
            checkpoint=str(folder / "checkpoint.safetensors"),
            seed=recipe.seed,
            options=options,
            train=learn.items,
            dev=watch.items,
        )
        if processes == 1:
            fit(run, progress)
        else:
            fit_in_processes(run, processes, progress)
        result = read_checkpoint(run)
    if result is None:
        raise Refusal(f"The checkpoint in {folder} was removed during training. Train again.")

    record = Record(
        kind=recipe.kind,
        encoder=name,
        model_identity=run.model_identity,
        seed=recipe.seed,
        options=options,
        processes=processes,
        arithmetic=" ".join(map(str, fastest_arithmetic())),
        examples=len(run.train),
        steps=result.step,
        last_losses={curve: value for curve, _, value in result.points},
        predicted=[each.key for each in questions],
        left_out=learn.left_out | watch.left_out,
    )
    packages = {package: version(package) for package in AUDIO_LLM.packages}
    return AudioLlmJudge(record, packages, result.adapter, rubric, hears_query)


def _count_processes(asked: int, batch_size: int) -> int:
    gpus = torch.cuda.device_count()
    if 0 < gpus < asked:
        raise Refusal(f"Each of {asked} processes needs its own GPU, and this machine has {gpus}.")
    if asked > batch_size:
        raise Refusal(f"A batch_size of {batch_size} cannot be shared by {asked} processes.")
    return asked or min(gpus, batch_size) or 1


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """Locks the run's folder. A killed run loses its lock, and its scratch files go next time."""
    scratch = folder / "scratch"
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict("The same training is already running.") from None
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os.close(lock)
