import sys
from logging import getLogger

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext
from django.views import defaults

from annotation.errors import Conflict, NotAllowed, NotFound, Refusal
from annotation.outages import outage_of

RETRY_AFTER_SECONDS = {503: 2, 507: 60}
logger = getLogger(__name__)
STATUSES: dict[type[Refusal], int] = {NotAllowed: 403, NotFound: 404, Conflict: 409}


def status_of(refusal: Refusal) -> int:
    return next((code for kind, code in STATUSES.items() if isinstance(refusal, kind)), 400)


def outage_response(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """503 for an absent database or bucket, 507 for a full disk, and nothing for other errors."""
    outage = outage_of(error)
    if outage is None:
        return None
    logger.error("%s (%s)", outage.message, " ".join(str(error).split()))
    status, message = 507 if outage.needs_space else 503, gettext(outage.message)
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS[status]), "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        body = {"detail": message, "code": outage.code}
        return JsonResponse(body, status=status, headers=headers)
    # Without the request, whose user would be looked up in the database.
    page = render_to_string("refusal.html", {"message": message})
    return HttpResponse(page, status=status, headers=headers)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which is all that an error in a middleware reaches."""
    return outage_response(request, sys.exception()) or defaults.server_error(request)


class RefusalMiddleware(MiddlewareMixin):
    """A refusal that no page handled becomes a page that gives its message."""

    def process_request(self, request: HttpRequest) -> None:
        # PostgreSQL cannot even look for a name that holds a NUL.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise Http404

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return outage_response(request, error)
        return render(request, "refusal.html", {"message": str(error)}, status=status_of(error))
