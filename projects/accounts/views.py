"""Changing one's own password, and lifting another's lockout."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects.accounts import lockout
from projects.accounts.forms import PasswordChangeForm
from projects.base.admin import record
from projects.base.pages import back, dialog, leave_dialog, page
from projects.models import Project
from projects.roles import Role


@page(write=Role.VIEWER, shows=Project)
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, user := form.save())
        record(request, user, "Changed their password.")
        messages.success(request, "Your password has been changed.")
        return leave_dialog(request, "home")
    return dialog(request, "Change your password", form, "Save")


@page(None, Role.SUPERUSER)
def unlock(request: HttpRequest, pk: int) -> HttpResponse:
    lockout.lift(user := get_object_or_404(User, pk=pk))
    record(request, user, "Lifted the lockout.")
    messages.success(request, f"{user} can log in again.")
    return back(request)
