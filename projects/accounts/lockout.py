"""What a login gets after too many wrong passwords. django-axes does the counting."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from projects.base.pages import render


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    response = render(request, "projects/accounts/locked_out.html", {"minutes": seconds // 60}, 429)
    response["Retry-After"] = seconds
    return response
