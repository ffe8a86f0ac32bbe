"""Training, reading, comparing, promoting and using judges. `{judge}` is `NAME` or `NAME@2`."""

from django.http import FileResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.access import AnyAcceptMixin, IsResearcher, ResearcherView, user_of, validated
from annotation.api.releases import accepted
from annotation.api.results import JobSerializer
from annotation.selectors.lookups import get_batch, get_release
from judges.admin.downloads import package_response, scores_response
from judges.api import shapes
from judges.ml.interface import Recipe
from judges.ml.kinds import default_kind
from judges.models import Judge
from judges.selectors.judges import get_judge, judge_report
from judges.services.comparisons import start_comparison
from judges.services.cycle import start_cycle
from judges.services.promotions import promote_judge, roll_back_judge
from judges.services.scoring import start_scoring
from judges.services.training import start_training


class JudgeList(generics.ListAPIView[Judge]):
    """Every version of every judge, newest first."""

    permission_classes = [IsResearcher]
    queryset = Judge.objects.select_related("release__rubric")
    serializer_class = shapes.JudgeSerializer

    @extend_schema(request=shapes.NewJudge, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Start the job that trains and validates a judge."""
        asked = validated(shapes.NewJudge, request)
        kind, release = asked.get("kind") or default_kind(), get_release(asked["release"])
        recipe = Recipe(kind, asked["encoder"], asked["seed"], asked["options"])
        actor, confirmed = user_of(request), asked["confirmed"]
        return accepted(start_training(actor, asked["name"], release, recipe, confirmed=confirmed))


class ReportView(ResearcherView):
    @extend_schema(parameters=[shapes.ReportChoice], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, judge: str) -> Response:
        """What `evalbench judge_report --json` prints."""
        asked = request.query_params
        release = get_release(asked["release"]) if asked.get("release") else None
        return Response(judge_report(get_judge(judge), asked.get("split", "test"), release))


class DownloadView(AnyAcceptMixin, ResearcherView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, judge: str) -> FileResponse:
        """The weights with their model card, for `evalbench score_folder`."""
        return package_response(get_judge(judge))


class ScoresView(AnyAcceptMixin, ResearcherView):
    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.STR})
    def get(self, request: Request, judge: str, batch: str) -> StreamingHttpResponse:
        """The stored scores of a batch, as JSON Lines."""
        return scores_response(get_judge(judge), get_batch(batch))

    @extend_schema(request=shapes.Confirmable, responses={202: JobSerializer})
    def post(self, request: Request, judge: str, batch: str) -> Response:
        """Start the job that scores a batch."""
        asked = validated(shapes.Confirmable, request)
        return accepted(
            start_scoring(user_of(request), get_judge(judge), get_batch(batch), **asked)
        )


class ComparisonsView(ResearcherView):
    @extend_schema(responses=shapes.ComparisonSerializer(many=True))
    def get(self, request: Request, judge: str) -> Response:
        """This judge's comparisons, newest first."""
        return Response(
            [shapes.ComparisonSerializer(c).data for c in get_judge(judge).comparisons.all()]
        )

    @extend_schema(request=shapes.NewComparison, responses={202: JobSerializer})
    def post(self, request: Request, judge: str) -> Response:
        """Start the job that compares it with another on the same clips."""
        asked, first = validated(shapes.NewComparison, request), get_judge(judge)
        release = get_release(asked["release"]) if "release" in asked else first.release
        second, confirmed = get_judge(asked["against"]), asked["confirmed"]
        return accepted(
            start_comparison(user_of(request), first, second, release, confirmed=confirmed)
        )


class PromotionView(ResearcherView):
    @extend_schema(request=shapes.NewPromotion, responses=shapes.JudgeSerializer)
    def post(self, request: Request, judge: str) -> Response:
        """Make it the active judge; 409 `needs_reason` if a warning stands. For admins."""
        asked = validated(shapes.NewPromotion, request)
        promotion = promote_judge(user_of(request), get_judge(judge), **asked)
        return Response(shapes.JudgeSerializer(promotion.judge).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, judge: str) -> Response:
        """Roll its promotion back. For admins."""
        roll_back_judge(user_of(request), get_judge(judge))
        return Response(status=204)


class RefreshView(ResearcherView):
    @extend_schema(request=shapes.NewCycle, responses={202: JobSerializer})
    def post(self, request: Request, judge: str) -> Response:
        """Start the job that freezes the new ratings, retrains and compares."""
        names = validated(shapes.NewCycle, request).get("batches")
        also = names and [get_batch(name) for name in names]
        return accepted(start_cycle(user_of(request), get_judge(judge), also))
