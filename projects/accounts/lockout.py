"""What a login gets after too many wrong passwords. django-axes does the counting."""

from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from projects.base.pages import render


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    response = render(request, "projects/accounts/locked_out.html", {"minutes": seconds // 60}, 429)
    response["Retry-After"] = seconds
    return response


def lockouts() -> QuerySet[Any]:
    """Return the pairs of a name and an address that cannot log in now."""
    recent = AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    pairs: QuerySet[Any] = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    return pairs.filter(failures__gte=settings.AXES_FAILURE_LIMIT)


def lift(user: Any) -> None:
    AccessAttempt.objects.filter(username=user.get_username()).delete()


def lift_with_new_password(instance: Any, **_: Any) -> None:
    """Lift the lockout of a user who is saved with a new password, in the console or by `cpf changepassword`."""
    if instance._password is not None:
        lift(instance)
