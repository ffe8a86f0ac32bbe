"""Train a judge on rated clips."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from annotation.errors import Refusal
from annotation.progress import SILENT, Progress
from annotation.rubrics.definition import RubricSpec
from judges.ml.calibration import Split, calibrate, sample_words
from judges.ml.context_options import context_readers
from judges.ml.encoders.hub import resolve_name
from judges.ml.examples import Example
from judges.ml.features import FeatureSource
from judges.ml.fitting import fit_exactly, fit_over_landmarks
from judges.ml.heads import make_head
from judges.ml.interface import Recipe
from judges.ml.kernels import Landmarks
from judges.ml.kinds import get_kind
from judges.ml.labels import group_numbers, judged_dimensions, mean_answers
from judges.ml.model import Provenance, TrainedJudge
from judges.ml.queries import settle_queries
from judges.ml.reply_meanings import ReplyMeanings
from judges.ml.selection import learnable_dimensions, sample_labelled
from judges.ml.sources import TEXT_MODEL, feature_source
from judges.ml.tuning import Labelled, choose_settings
from judges.ml.word_options import word_settings, words_matter
from judges.ml.words import WordFeatures

MOST_LANDMARKS = 3000
MOST_DEV_CLIPS = 3000
COMMON_PACKAGES = ("av", "numpy", "scikit-learn", "scipy", "soxr")


def train_judge(
    recipe: Recipe,
    rubric: RubricSpec,
    train: Sequence[Example],
    dev: Sequence[Example],
    cache_dir: Path,
    progress: Progress = SILENT,
) -> TrainedJudge:
    kind = get_kind(recipe.kind)
    if recipe.encoder and not kind.default_encoder:
        raise Refusal(f"The {recipe.kind} judge takes no encoder.")
    encoder = resolve_name(recipe.encoder) if recipe.encoder else kind.default_encoder
    hears_query, train, dev = settle_queries(train, dev, progress)
    columns = _varying_context(rubric, train) if encoder else []
    dimensions = learnable_dimensions(rubric, train, progress)
    readers = context_readers(recipe, dimensions) if columns else []
    source = feature_source(encoder, TEXT_MODEL, columns, cache_dir, readers)
    about_words = word_settings(recipe, rubric, encoder)
    worded_keys = [each.key for each in dimensions if words_matter(each, about_words)]
    words = WordFeatures(about_words, cache_dir) if worded_keys else None
    meanings = ReplyMeanings(about_words, cache_dir) if hears_query and encoder and words else None
    if not encoder and rubric.context and any(dimension.uses_context for dimension in dimensions):
        progress.log(f"The {recipe.kind} judge does not read the context, which this rubric uses.")

    keys = [dimension.key for dimension in dimensions]
    train = sample_labelled(train, keys, len(train), recipe.seed)
    if meanings and not meanings.can_know(train[:MOST_LANDMARKS]):
        meanings = None
    source = replace(source, hears_query=hears_query, meanings=meanings)
    dev = _prepare_features(
        source, train, sample_labelled(dev, keys, MOST_DEV_CLIPS, recipe.seed), progress
    )

    landmark_clips = train[:MOST_LANDMARKS]
    landmark_words, dev_words = sample_words(words, [landmark_clips, dev], progress)

    progress.stage("Comparing clips")
    landmarks = Landmarks.at(source.load(landmark_clips))
    among = landmarks.compare_with_themselves()
    dev_comparison = landmarks.compare(source.load(dev)) if dev else among.without_clips()
    choices = choose_settings(
        dimensions,
        Labelled(among, mean_answers(landmark_clips, keys)),
        group_numbers(landmark_clips),
        Labelled(dev_comparison, mean_answers(dev, keys)),
        with_context=bool(columns),
        progress=progress,
        with_words=bool(meanings),
    )
    heads = [make_head(*pair, train, progress) for pair in zip(dimensions, choices, strict=True)]
    if not any(head.context_weight for head in heads):
        # Scoring then needs no text model.
        columns, readers, source = [], [], replace(source, context=None)
        landmarks = landmarks.without_context()
    if landmarks.exchange and not any(head.words_share for head in heads):
        source = replace(source, meanings=None)
        landmarks = replace(landmarks, exchange=landmarks.exchange.without_context())

    if len(train) == len(landmark_clips):
        weights = fit_exactly(heads, train, among, progress)
    else:
        weights = fit_over_landmarks(heads, train, among, landmarks, source, progress)
    held_out = Split(landmark_clips, among, landmark_words), Split(dev, dev_comparison, dev_words)
    readouts = calibrate(heads, weights, *held_out, worded_keys, progress)
    if not any(each[-1].uses_words for each in readouts.values()):
        # Scoring then transcribes nothing.
        words = None
    text_model = TEXT_MODEL if columns else None
    return TrainedJudge(
        Provenance(
            recipe.kind, encoder, text_model, columns, recipe.seed, source.identities, readers
        ),
        packages={name: version(name) for name in sorted(COMMON_PACKAGES + kind.packages)},
        dimensions=[dimension.key for dimension in judged_dimensions(rubric)],
        heads=heads,
        landmarks=landmarks,
        weights=weights,
        readouts=readouts,
        words=words.settings if words else None,
        word_features=words.identities if words else [],
        reply_words=about_words if source.meanings else None,
    )


def _varying_context(rubric: RubricSpec, train: Sequence[Example]) -> list[str]:
    """The context columns that differ between training clips; the others can teach nothing."""
    return [
        column
        for column in rubric.context
        if len({example.context.get(column) or "" for example in train}) > 1
    ]


def _prepare_features(
    source: FeatureSource, train: list[Example], dev: list[Example], progress: Progress
) -> list[Example]:
    """Fill the cache, and return the dev clips that can be used."""
    # The contexts are quicker, so a text model that cannot be had is found out early.
    if source.context:
        source.context.prepare(train + dev, progress)
    training_ids = {clip.id for clip in train}
    unreadable = set()
    with closing(source.audio.prepare(train + dev, progress)) as failures:
        for clip, cause in failures:
            if clip.id in training_ids:
                raise Refusal(f"The audio of training clip {clip.id} cannot be read: {cause}.")
            progress.log(f"Dev clip {clip.id} is left out. Its audio cannot be read: {cause}.")
            unreadable.add(clip.audio_sha256)
    clips = train + [clip for clip in dev if clip.audio_sha256 not in unreadable]
    usable = []
    for clip, error in zip(clips, source.prepare_exchanges(clips, progress), strict=True):
        if not error:
            usable.append(clip)
        elif clip.id in training_ids:
            raise Refusal(f"Training clip {clip.id} cannot be used. {error}.")
        else:
            progress.log(f"Dev clip {clip.id} is left out. {error}.")
    return usable[len(train) :]
