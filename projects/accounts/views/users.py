"""Accounts and their roles."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from projects.base.pages import leave_dialog, page, paged, render
from projects.errors import CpfError
from projects.roles import GROUPS, Role
from projects.search import filter_contains

ROLES = {
    "Viewer": "Viewer: reads everything",
    "Operator": "Operator: also plays, stops and schedules",
    "Designer": "Designer: also edits pipelines, projects, documents and secrets",
    "Superuser": "Superuser: also manages users and task libraries, and opens private hosts to jobs",
}


def role_name(user: User) -> str:
    """The role that the account has been given, active or not."""
    names = [group.name for group in user.groups.all() if group.name in GROUPS]
    return "Superuser" if user.is_superuser else max(names, key=GROUPS.__getitem__, default="")


class UserForm(forms.ModelForm):  # type: ignore[type-arg]
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial="Viewer")
    new_password = forms.CharField(
        label="Password", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    field_order = ["username", "email", "new_password", "role", "is_active"]

    class Meta:
        model = User
        fields = ["username", "email", "is_active"]
        help_texts = {"username": "", "is_active": "An inactive user can neither log in nor use a token."}

    def __init__(self, data: Any, instance: User | None, *, is_self: bool) -> None:
        super().__init__(data, instance=instance, initial={"role": role_name(instance)} if instance else None)
        if instance:
            self.fields["new_password"].required = False
            self.fields["new_password"].help_text = "Leave it empty to keep the present one."
        # So that there is always a superuser left.
        self.fields["role"].disabled = self.fields["is_active"].disabled = is_self

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            validate_password(password)
        return str(password)

    @transaction.atomic
    def save(self, commit: bool = True) -> User:
        user: User = self.instance
        role = self.cleaned_data["role"]
        user.is_superuser = role == "Superuser"
        if password := self.cleaned_data["new_password"]:
            user.set_password(password)
        user.save()
        user.groups.remove(*Group.objects.filter(name__in=GROUPS))
        if role in GROUPS:
            user.groups.add(Group.objects.get_or_create(name=role)[0])
        return user


@page(Role.SUPERUSER)
def user_list(request: HttpRequest) -> HttpResponse:
    users = filter_contains(User.objects.order_by("username"), request.GET.get("q", ""), "username", "email")
    shown = paged(request, users.prefetch_related("groups"))
    context = {"title": "Users", "page": shown, "rows": [(user, role_name(user)) for user in shown]}
    return render(request, "projects/accounts/users.html", context)


@page(Role.SUPERUSER, Role.SUPERUSER)
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    user = None if pk is None else get_object_or_404(User, pk=pk)
    title, is_self = f"Edit {user}" if user else "New user", pk == request.user.pk
    form = UserForm(request.POST or None, user, is_self=is_self)
    if form.is_valid():
        user = form.save()
        if is_self:
            update_session_auth_hash(request, user)
        messages.success(request, f"Saved the user {user}.")
        return redirect("users")
    return render(request, "projects/base/dialog.html", {"title": title, "form": form})


@page(None, Role.SUPERUSER)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    if (user := get_object_or_404(User, pk=pk)) == request.user:
        raise CpfError("You cannot delete your own account.")
    user.delete()
    messages.success(request, f"Deleted the user {user}.")
    return redirect("users")


@page(write=Role.VIEWER)
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)  # type: ignore[arg-type]
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password has been changed.")
        return leave_dialog(request, "home")
    return render(request, "projects/base/dialog.html", {"title": "Change your password", "form": form})
