from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotation.api import batches, exports, imports, rating, releases, results

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    path("batches/", batches.BatchList.as_view(), name="batches"),
    path("batches/<str:batch>/", batches.BatchDetail.as_view(), name="batch"),
    path("batches/<str:batch>/imports/", imports.ImportsView.as_view(), name="imports"),
    path(
        "batches/<str:batch>/imports/<int:job>/findings/",
        imports.FindingsView.as_view(),
        name="findings",
    ),
    path("batches/<str:batch>/agreement/", results.AgreementView.as_view(), name="agreement"),
    path("batches/<str:batch>/raters/", results.RaterProfilesView.as_view(), name="raters"),
    path(
        "releases/<str:release>/agreement/",
        results.ReleaseAgreementView.as_view(),
        name="release_agreement",
    ),
    path("batches/<str:batch>/next/", rating.NextView.as_view(), name="next"),
    path("assignments/<uuid:assignment_id>/rating/", rating.RatingView.as_view(), name="rating"),
    path("batches/<str:batch>/recent/", rating.RecentView.as_view(), name="recent"),
    path("assignments/<uuid:assignment_id>/skip/", rating.SkipView.as_view(), name="skip"),
    path("assignments/<uuid:assignment_id>/report/", rating.ReportView.as_view(), name="report"),
    path("assignments/<uuid:assignment_id>/audio/", rating.AudioView.as_view(), name="audio"),
    path(
        "assignments/<uuid:assignment_id>/prompt-audio/",
        rating.AudioView.as_view(prompt=True),
        name="prompt_audio",
    ),
    path("releases/<str:release>/exports/", exports.ExportList.as_view(), name="exports"),
    path(
        "releases/<str:release>/exports/<int:export_id>/",
        exports.ExportDownload.as_view(),
        name="export",
    ),
    path("batches/<str:batch>/negatives/", releases.NegativesView.as_view(), name="negatives"),
    path("releases/", releases.ReleaseList.as_view(), name="releases"),
    path("releases/<str:release>/", releases.ReleaseDetail.as_view(), name="release"),
    path("jobs/<int:pk>/", results.JobDetail.as_view(), name="job"),
]
