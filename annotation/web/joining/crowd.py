"""Where a crowd platform sends its participants."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotation.errors import Conflict
from annotation.models import CrowdLink, Membership, Participant, User
from annotation.selectors.crowd import get_crowd_link, participant_of
from annotation.services.crowd import (
    PLATFORM_ID,
    PROLIFIC_PARAMETERS,
    admit_participant,
    require_admission,
)
from annotation.web.joining.forms import ParticipantForm
from annotation.web.joining.sessions import sign_in, visitor_of
from annotation.web.limits import making_an_account, public_link_view


@never_cache
@public_link_view
def enter_study(request: HttpRequest, token: str) -> HttpResponse:
    link, visitor = get_crowd_link(token), visitor_of(request)
    try:
        return _enter(request, link, visitor)
    except Conflict as refusal:
        # Not the general page for refusals: its way on is a login form, of no use here.
        return render(request, "joining/turned_away.html", {"message": str(refusal)}, status=409)


def _enter(request: HttpRequest, link: CrowdLink, visitor: User | None) -> HttpResponse:
    ids = _ids_in_address(request)
    participant_id = request.POST.get("participant_id", ids["participant_id"]).strip()
    if visitor and (own := visitor.memberships.filter(batch=link.batch).first()):
        return _resume(own, participant_id)
    form = ParticipantForm(
        request.POST if request.method == "POST" else None,
        initial=ids,
        ends_session=_has_session_to_lose(visitor),
    )
    if not form.is_bound:
        require_admission(link, participant_id)
    elif form.is_valid():
        with form.showing_errors(), making_an_account(request):
            ids["participant_id"] = form.cleaned_data["participant_id"]
            sign_in(request, admit_participant(link, **ids).membership.user)
            return redirect("batch_step", link.batch.name)
    context = {"form": form, "quota": link.quota, "needs_headphones": link.batch.headphone_check}
    return render(request, "joining/crowd.html", context)


def _ids_in_address(request: HttpRequest) -> dict[str, str]:
    """A placeholder that the platform did not fill in counts as no id."""
    given = {key: request.GET.get(name, "") for key, name in PROLIFIC_PARAMETERS.items()}
    return {key: text if PLATFORM_ID.fullmatch(text) else "" for key, text in given.items()}


def _resume(own: Membership, participant_id: str) -> HttpResponse:
    participant = participant_of(own)
    if participant and participant_id.lower() in ("", participant.participant_id.lower()):
        return redirect("batch_step", own.batch.name)
    message = _("This browser is already taking part in this study as %(name)s.")
    raise Conflict(message % {"name": own.user.name})


def _has_session_to_lose(visitor: User | None) -> bool:
    if visitor is None:
        return False
    finished = Participant.objects.filter(membership__user=visitor).exclude(outcome="")
    return not finished.exists()
