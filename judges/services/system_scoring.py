"""Having the active judge score a system that has just arrived."""

from django.db.models import Exists, OuterRef

from annotation.errors import Refusal
from annotation.models import Job
from annotation.services.access import Actor
from judges.models import Benchmark, Prediction, System
from judges.selectors.benchmarks import clips_of, unfinished_scorings
from judges.selectors.judges import active_judge
from judges.services.scoring import is_metered, start_scoring


def queue_scoring(actor: Actor, benchmark: Benchmark, system: System) -> tuple[Job | None, str]:
    """The job if there is one, and a sentence for the uploader. It never spends money."""
    judge = active_judge(benchmark.rubric.key)
    if judge is None or judge.is_outside:
        return None, ""
    is_scored = Exists(Prediction.objects.filter(judge=judge, clip=OuterRef("pk")))
    if not clips_of(benchmark, system.label).filter(~is_scored).exists():
        return None, ""
    if is_metered(judge.asked_for):
        return None, f"{judge} sends paid requests, so start its scoring yourself."
    waiting = unfinished_scorings(system).filter(
        state=Job.State.QUEUED, arguments__judge_id=judge.pk
    )
    try:
        job = waiting.first() or start_scoring(actor, judge, system.batch)
    except Refusal as refusal:
        return None, f"The active judge cannot score it: {refusal}"
    return job, f"Scoring with {judge} is queued as job {job.pk}."
