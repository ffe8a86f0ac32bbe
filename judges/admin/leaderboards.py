from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.admin.kit import Page, PanelAdmin, show
from annotation.admin.site import site
from annotation.models import Batch, Role
from judges.models import LeaderboardFigures


def board(request: HttpRequest, batch_id: int) -> HttpResponse:
    return show(request, "batches/base.html", get_object_or_404(Batch, pk=batch_id))


@admin.register(LeaderboardFigures, site=site)
class LeaderboardAdmin(PanelAdmin):
    pages = [Page("<int:batch_id>/", "board", board, Role.RESEARCHER)]
