from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from annotation.models import Invite, User
from annotation.services.invites import find_invite, join_with_invite, register, require_usable
from annotation.web.joining.forms import AccountForm
from annotation.web.joining.sessions import sign_in, visitor_of
from annotation.web.limits import making_an_account, public_link_view


@never_cache
@sensitive_post_parameters()
@public_link_view
def accept_invite(request: HttpRequest, secret: str) -> HttpResponse:
    invite, visitor = find_invite(secret), visitor_of(request)
    if visitor:
        return _join(request, invite, visitor)
    require_usable(invite)
    form = AccountForm(request.POST if request.method == "POST" else None, invite.batch)
    if form.is_valid():
        typed = form.cleaned_data
        with form.showing_errors(), making_an_account(request):
            languages = typed["languages"] + typed["other_languages"]
            sign_in(request, register(invite, typed["username"], typed["password"], languages))
            return _onward(invite)
    return render(request, "joining/register.html", {"batch": invite.batch, "form": form})


def _join(request: HttpRequest, invite: Invite, visitor: User) -> HttpResponse:
    if request.method == "POST":
        join_with_invite(invite, visitor)
        return _onward(invite)
    if invite.batch and visitor.memberships.filter(batch=invite.batch, removed_at=None).exists():
        return _onward(invite)
    require_usable(invite)
    return render(request, "joining/join.html", {"batch": invite.batch})


def _onward(invite: Invite) -> HttpResponse:
    return redirect("batch_step", invite.batch.name) if invite.batch else redirect("home")
