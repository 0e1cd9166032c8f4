"""Ending a user's sessions."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session


def end_sessions_with_activity(instance: User, **_: Any) -> None:
    """Log a user out everywhere when they are switched off or on. Django would only pause their sessions."""
    if instance.pk and User.objects.filter(pk=instance.pk, is_active=not instance.is_active).exists():
        theirs = [each.pk for each in Session.objects.all() if each.get_decoded().get(SESSION_KEY) == str(instance.pk)]
        Session.objects.filter(pk__in=theirs).delete()
