"""The forms for users, the members of a role, tokens and one's own password."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone

from projects.accounts.models import Member, Token
from projects.accounts.users import ROLES, role_name
from projects.base.forms import AdminForm

PASSWORD_RULES = "At least 8 characters, not a common password, and unlike the user's name."


class UserForm(AdminForm):
    role = forms.ChoiceField(
        choices={name: f"{name}: {rights}" for name, rights in ROLES.items()},
        widget=forms.RadioSelect,
        initial="Viewer",
    )
    new_password = forms.CharField(
        label="Password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text=PASSWORD_RULES,
    )
    field_order = ["username", "email", "new_password", "role", "is_active"]

    class Meta:
        model = User
        fields = ["username", "email", "is_active"]
        field_classes = {"username": auth_forms.UsernameField}
        help_texts = {"username": "", "is_active": "An inactive user can neither log in nor use a token."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["role"] = role_name(self.instance)
            self.fields["new_password"].required = False
            self.fields["new_password"].help_text = "Leave it empty to keep the present one. A new one lifts a lockout."
        # So that there is always a superuser left.
        self.fields["role"].disabled = self.fields["is_active"].disabled = self.instance == self.user

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.exclude(pk=self.instance.pk).values_list("username", flat=True)
        namesake = next((other for other in others if other.casefold() == name.casefold()), None)
        if namesake and name != self.instance.username:
            raise forms.ValidationError(f"There is already a user named {namesake}.")
        return name

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            validate_password(
                password, User(**{name: self.cleaned_data.get(name, "") for name in ("username", "email")})
            )
        return str(password)


class GroupForm(AdminForm):
    members = forms.ModelMultipleChoiceField(
        User.objects.filter(is_superuser=False).order_by("username"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A user has one role, so whoever is added here loses any other.",
    )

    class Meta:
        model = Group
        fields: list[str] = []

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["members"] = list(self.instance.user_set.filter(is_superuser=False))


class MemberForm(AdminForm):
    fixed = ("project", "username")

    # It is typed, since a list would show a member who else has an account.
    username = forms.CharField(label="User", max_length=150, help_text="The name that they log in with.")
    role = forms.ChoiceField(
        choices={
            "viewer": "Viewer: reads this project",
            "operator": "Operator: also plays, stops and schedules",
            "designer": "Designer: also edits it, with its own pipelines, documents, secrets and members",
        },
        widget=forms.RadioSelect,
        initial=Member.Role.VIEWER,
    )
    field_order = ["project", "username", "role"]

    class Meta:
        model = Member
        fields = ["project", "role"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["username"] = self.instance.user.username


class TokenForm(AdminForm):
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (7, "In a week"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=int,
        required=False,
    )

    class Meta:
        model = Token
        fields = ["name", "project", "read_only"]
        help_texts = {"project": "Choose one to keep the token out of all others."}

    def clean_days(self) -> None:
        days = self.cleaned_data["days"]
        self.instance.expires_at = timezone.now() + timedelta(days) if days else None


class PasswordChangeForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_RULES
