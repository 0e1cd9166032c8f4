"""Users, their roles and tokens, and what they have changed."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import ACTION_FLAG_CHOICES, LogEntry
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html_join

from projects.accounts import lockout
from projects.accounts.forms import GroupForm, MemberForm, TokenForm, UserForm
from projects.accounts.members import remove_member, save_member
from projects.accounts.models import Member, Token
from projects.accounts.users import ROLES, role_name, save_user
from projects.base.admin import ConsoleAdmin, record
from projects.base.changelist import YES_OR_NO, Filter, badge, by, by_project
from projects.base.pages import render
from projects.errors import CpfError
from projects.roles import GROUPS, Role, role_of


class ByRole(Filter):
    parameter_name = title = "role"
    options = staticmethod(lambda: [(name, name) for name in ROLES])

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        if not self.value():
            return queryset
        users = User.objects.prefetch_related("groups")
        return queryset.filter(pk__in=[user.pk for user in users if role_name(user) == self.value()])


@admin.register(User)
class UserAdmin(ConsoleAdmin):
    """Who may log in, each with one role."""

    read_role = write_role = Role.SUPERUSER
    icon, section, form, ordering = "group", "users", UserForm, ["username"]
    change_list_template = "projects/accounts/users.html"
    list_display = ["username", "role", "email", "last_login"]
    sortable_by = ["username", "email", "last_login"]
    list_filter = [ByRole, by("active", YES_OR_NO, "is_active")]
    search_fields, search_help_text = ["username", "email"], "Name or e-mail address"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        is_locked = Exists(lockout.lockouts().filter(username=OuterRef("username")))
        return User.objects.annotate(
            is_locked=is_locked, is_member=Exists(Member.objects.filter(user=OuterRef("pk")))
        ).prefetch_related("groups")

    def role(self, user: Any) -> str:
        name = role_name(user)
        warnings = {
            "No role": name == "Member" and not user.is_member,
            "Inactive": not user.is_active,
            "Locked out": user.is_locked,
        }
        badges = [] if warnings["No role"] else [badge(name, "info")]
        badges += [badge(text, "warning") for text, holds in warnings.items() if holds]
        return format_html_join(" ", "{}", zip(badges, strict=True))

    def links(self, request: HttpRequest, obj: User) -> dict[str, str]:
        return super().links(request, obj) | ({"delete": ""} if obj == request.user else {})

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if password := form.cleaned_data["new_password"]:
            obj.set_password(password)
        save_user(obj, form.cleaned_data["role"])
        if obj == request.user:
            update_session_auth_hash(request, obj)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        if obj == request.user:
            raise CpfError("You cannot delete your own account.")
        obj.delete()

    def consequences(self, obj: User) -> list[str]:
        return ["Their tokens and their entries under Changes go too. To keep those, make the user inactive."]


@admin.register(Group)
class GroupAdmin(ConsoleAdmin):
    """The roles below superuser, and who has each."""

    read_role = write_role = Role.SUPERUSER
    can_add = can_delete = False
    icon, form, ordering = "badge", GroupForm, ["id"]
    list_display = ["name", "members"]
    search_fields, search_help_text = ["name"], "Name"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return Group.objects.filter(name__in=GROUPS).annotate(member_count=Count("user"))

    def note(self, obj: Group) -> str:
        return f"{ROLES[obj.name].capitalize()}."

    def members(self, group: Any) -> int:
        return int(group.member_count)

    @transaction.atomic
    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        before, after = set(form.initial["members"]), set(form.cleaned_data["members"])
        for user in before ^ after:
            save_user(user, obj.name if user in after else "Member")
            record(request, user, f"{'Gave' if user in after else 'Took away'} the role {obj.name}.")


@admin.register(Member)
class MemberAdmin(ConsoleAdmin):
    """A member has a role in one project, and by it sees nothing of the others."""

    write_role, icon, form = Role.DESIGNER, "person", MemberForm
    list_display = sortable_by = ["user", "project", "role"]
    list_filter = [by_project(), by("role", Member.Role.choices)]
    search_fields, search_help_text = ["user__username", "project__name"], "User or project"

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        saved = save_member(obj.project, form.cleaned_data["username"], obj.role)
        obj.pk, obj.user = saved.pk, saved.user

    def delete_model(self, request: HttpRequest, obj: Member) -> None:
        remove_member(obj)

    def consequences(self, obj: Member) -> list[str]:
        return ["Their account stays, and so do the history of what they did and any limits that they set on its jobs."]


@admin.register(Token)
class TokenAdmin(ConsoleAdmin):
    """A token lets a program use the REST API, and do whatever its user can, or less.

    Users see their own, and superusers everybody's.
    """

    write_role, can_change, shows = Role.VIEWER, False, Token
    title, icon, section, form = "API tokens", "key", "tokens", TokenForm
    change_list_template = "projects/accounts/tokens.html"
    list_display = sortable_by = ["name", "user", "created_at", "last_used", "expires"]
    readonly_fields = [*list_display, "project", "read_only"]
    search_fields, search_help_text = ["name", "prefix", "user__username"], "Name, user, or a token's first letters"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        tokens = Token.objects.select_related("user", "project")
        return tokens if role_of(request.user) == Role.SUPERUSER else tokens.filter(user=request.user.pk)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        users = User.objects.order_by("username").values_list("pk", "username")
        return [by("user", users)] if role_of(request.user) == Role.SUPERUSER else []

    def note(self, obj: Token) -> str:
        limits = [f"only in {obj.project}"] * bool(obj.project_id) + ["only for reading"] * obj.read_only
        return ", ".join([f"{obj.prefix}…", *limits])

    @admin.display(ordering="used_at")
    def last_used(self, token: Token) -> object:
        return token.used_at or "Never"

    @admin.display(ordering="expires_at")
    def expires(self, token: Token) -> object:
        has_expired = token.expires_at and token.expires_at <= timezone.now()
        return badge("Expired", "error") if has_expired else token.expires_at or "Never"

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.key = Token.issue(
            request.user, obj.name, expires_at=obj.expires_at, project=obj.project, read_only=obj.read_only
        )
        obj.pk, obj.prefix = Token.objects.values_list("pk", "prefix").get(digest=Token.digest_of(obj.key.encode()))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        """Show the key in this very reply. A redirect would have to keep it in a cookie or the session."""
        context = self.context(request) | {"title": f"The token {obj.name}", "key": obj.key}
        return render(request, "projects/accounts/new_token.html", context)

    def response_repeated(self, request: HttpRequest, obj: Token) -> HttpResponse:
        messages.warning(request, f"The token {obj} has been made already. If you have not got it, delete it.")
        return redirect("tokens")

    def consequences(self, obj: Token) -> list[str]:
        return ["Whatever uses it will be refused."]


@admin.register(LogEntry)
class ChangeAdmin(ConsoleAdmin):
    """Who added, changed or deleted what in the console."""

    read_role = Role.SUPERUSER
    title, icon, ordering = "changes", "manage_history", ["-id"]
    list_display = ["name", "kind", "action_time", "user", "change"]
    list_filter = [
        by("user", lambda: User.objects.order_by("username").values_list("pk", "username")),
        by("action", ACTION_FLAG_CHOICES, "action_flag"),
    ]
    search_fields, search_help_text = ["object_repr"], "The name of what was changed"

    def get_queryset(self, request: HttpRequest) -> QuerySet[LogEntry]:
        return LogEntry.objects.select_related("user", "content_type")

    def name(self, entry: LogEntry) -> str:
        return entry.object_repr

    def kind(self, entry: LogEntry) -> str:
        return entry.content_type.name if entry.content_type else ""

    def change(self, entry: LogEntry) -> str:
        return "Deleted." if entry.is_deletion() else entry.get_change_message()
