from django.urls import path

from judges.api import judges

app_name = "judges_api"
urlpatterns = [
    path("", judges.JudgeList.as_view(), name="judges"),
    path("<str:judge>/", judges.JudgeDetail.as_view(), name="judge"),
    path("<str:judge>/predictions/", judges.PredictionsView.as_view(), name="predictions"),
    path("<str:judge>/report/", judges.ReportView.as_view(), name="report"),
    path("<str:judge>/download/", judges.DownloadView.as_view(), name="download"),
    path("<str:judge>/scores/<str:batch>/", judges.ScoresView.as_view(), name="scores"),
    path("<str:judge>/comparisons/", judges.ComparisonsView.as_view(), name="comparisons"),
    path("<str:judge>/promotion/", judges.PromotionView.as_view(), name="promotion"),
    path("<str:judge>/refresh/", judges.RefreshView.as_view(), name="refresh"),
]
