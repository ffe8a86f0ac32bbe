import pytest

from annotation.models import Audio, Clip
from judges.selectors.overlap import seen_among, seen_by
from tests.every_page import add_judge, add_pilot
from tests.factories import make_batch

pytestmark = pytest.mark.django_db


def test_a_judge_has_seen_its_train_and_dev_clips_and_their_recordings_in_any_wrapper():
    batch = make_batch(rubric="archetype", clips=4)
    rewrapped, tested, of_another, _ = batch.clips.order_by("pk")
    release, another = (add_pilot(name, batch.rubric)[1] for name in ("own", "another"))
    judge = add_judge("judge", release)
    original = Audio.objects.get(pk=rewrapped.audio_id)
    original.pk, original.sha256 = None, "0" * 64
    original.save()
    for holder, split, audio in [
        (release, "dev", original),
        (release, "test", tested.audio),
        (another, "train", of_another.audio),
    ]:
        holder.clips.filter(pk=holder.clips.filter(split=split).earliest("pk").pk).update(
            audio=audio
        )
    expected = {rewrapped.pk, *release.clips.exclude(split="test").values_list("clip", flat=True)}
    assert seen_among(judge, Clip.objects.all()) == expected
    assert {clip.pk for clip in Clip.objects.filter(seen_by(judge))} == expected
