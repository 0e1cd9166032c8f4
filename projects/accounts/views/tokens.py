"""The console's page for API tokens. Users see their own, and superusers everybody's."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from projects.accounts.models import Token
from projects.base.pages import page, paged, render
from projects.roles import Role, role_of


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for, so that you know which one to revoke.")
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (7, "In a week"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=int,
        required=False,
    )


def _visible_to(user: Any) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(**{} if role_of(user) == Role.SUPERUSER else {"user": user})


@page(write=Role.VIEWER)
def tokens(request: HttpRequest) -> HttpResponse:
    form, key, now = TokenForm(request.POST or None), "", timezone.now()
    if form.is_valid():
        # The key is shown in this very reply. A redirect would have to keep it in a cookie or the session.
        days = form.cleaned_data["days"]
        key = Token.issue(request.user, form.cleaned_data["name"], expires_at=now + timedelta(days) if days else None)
        form = TokenForm()
    listed = paged(request, _visible_to(request.user))
    return render(
        request,
        "projects/accounts/tokens.html",
        {"title": "API tokens", "form": form, "key": key, "page": listed, "now": now},
    )


@page(None, Role.VIEWER)
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(_visible_to(request.user), pk=pk)
    token.delete()
    messages.success(request, f"The token {token} no longer works.")
    return redirect("tokens")
