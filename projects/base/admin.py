"""What every ModelAdmin builds on: roles in place of permissions, the console's templates, and use cases' refusals."""

import inspect
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import partial
from typing import Any, ClassVar
from urllib.parse import urlsplit
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.text import Truncator, capfirst

from projects.base.changelist import ChangeList, cells_of
from projects.base.forms import DeleteForm
from projects.base.pages import View, errors_on, leave_dialog, page, paged, render
from projects.db.storable import storable_text
from projects.roles import Role, access_of
from projects.scope import is_scoped, projects_of
from projects.search import filter_contains


class ConsoleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A subclass's docstring describes its model to users. Its `save_model` and `delete_model` call the use case.

    If it has `view_on_site`, that page stands for an object in lists and after a save.
    """

    read_role = Role.VIEWER
    write_role: Role | None = None  # None makes it read-only.
    can_add = can_change = can_delete = True
    title = ""  # What to call them, if not the model's plural.
    icon = "table"
    section = ""  # The name of the URL in the navigation that its pages belong under.
    in_dialog = True  # Its form opens over the page.
    refresh_seconds = 0  # How often its list follows the server.
    delete_by_name = False  # Deleting asks for the object's name.
    adds_atomically = True

    actions = None
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    list_display: Any
    sortable_by: ClassVar[Any] = ()
    change_form_template = "admin/change_form.html"

    # What subclasses say of an object.

    def named(self, obj: Any) -> str:
        """Return the object's name with its kind, such as `secret password`."""
        return f"{self.opts.verbose_name} {str(obj).removeprefix(f'{self.opts.verbose_name} ')}"

    def note(self, obj: Any) -> str:
        """Return the small line under an object's name in the list."""
        return ""

    def consequences(self, obj: Any) -> list[str]:
        """Return the sentences to read before deleting it."""
        return []

    def losses(self, obj: Any) -> dict[str, int]:
        """Return how many of each kind of thing would be erased with it."""
        return {}

    # Roles.

    @property
    def shows(self) -> type[Model] | None:
        """The model, if members may see their projects' rows of it."""
        return self.model if is_scoped(self.model) else None

    def _role(self, request: HttpRequest, obj: Any = None) -> Role:
        access = access_of(request.user)
        if not (self.shows and access.projects):
            return access.role
        projects = obj and is_scoped(self.model) and projects_of(obj)
        return access.role_in(projects) if projects else access.highest

    def _may_write(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.write_role is not None and self._role(request, obj) >= self.write_role

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._role(request) >= self.read_role

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add and self._may_write(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_change and self._may_write(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_delete and self._may_write(request, obj)

    # URLs.

    def get_urls(self) -> list[URLPattern]:
        """Return Django's URLs under Django's names, each guarded as any other page is."""
        read, write, guard = self.read_role, self.write_role, partial(page, shows=self.shows)
        views: list[tuple[str, str, View | None]] = [
            ("", "changelist", guard(read)(self.changelist_view)),
            ("add/", "add", guard(write, write)(self.add_view) if write and self.can_add else None),
            ("<int:object_id>/change/", "change", guard(read, write if self.can_change else None)(self.change_view)),
            ("<int:object_id>/history/", "history", guard(read)(self.history_view) if write else None),
            (
                "<int:object_id>/delete/",
                "delete",
                guard(write, write)(self.delete_view) if write and self.can_delete else None,
            ),
        ]
        return [path(route, view, name=self.url_name(name)) for route, name, view in views if view]

    def url_name(self, view: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{view}"

    def url(self, view: str, *args: object) -> str:
        return reverse(f"admin:{self.url_name(view)}", args=args)

    def links(self, request: HttpRequest, obj: Any) -> dict[str, str]:
        """Return the URLs of an object's page, and of what this user may do with it."""
        change = self.url("change", obj.pk)
        return {
            "page": (callable(self.view_on_site) and self.view_on_site(obj)) or change,
            "edit": change if self.has_change_permission(request, obj) else "",
            "history": self.url("history", obj.pk) if self.write_role else "",
            "delete": self.url("delete", obj.pk) if self.has_delete_permission(request, obj) else "",
        }

    @property
    def plural(self) -> str:
        return self.title or str(self.opts.verbose_name_plural)

    @property
    def heading(self) -> str:
        return str(capfirst(self.plural))

    @property
    def description(self) -> str:
        return (inspect.getdoc(self) or "").partition("\n\n")[0]

    def context(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        list_url = self.url("changelist")
        context = {
            "admin": self,
            "noun": self.opts.verbose_name,
            "list_url": list_url,
            "sidebar_navigation": self.admin_site.get_sidebar_list(request, self.section or "admin:index"),  # type: ignore[attr-defined]
        }
        return context | ({"object": obj, "links": self.links(request, obj)} if obj else {})

    # The list.

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Return the rows, joined to the related ones that the list shows."""
        rows = super().get_queryset(request)
        shown = [field.name for field in self.opts.fields if field.is_relation and field.name in self.list_display]
        return rows.select_related(*shown) if shown else rows

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ChangeList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        return filter_contains(queryset, search_term, *self.search_fields), False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        listing: Any = self.get_changelist_instance(request)
        context = {"title": self.heading, "cl": listing, "page": listing.page, **listing.table()}
        context["add_url"] = self.url("add") if self.has_add_permission(request) else ""
        template = str(self.change_list_template or "admin/change_list.html")
        return render(request, template, self.context(request) | context | (extra_context or {}))

    # One object.

    def get_object(self, request: HttpRequest, object_id: Any, from_field: str | None = None) -> Any:
        if not (found := super().get_object(request, object_id)):
            raise Http404
        return found

    def changeform_view(
        self, request: HttpRequest, object_id: Any = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Show the form and save it. To those who may not change the object, show its values."""
        obj = None if object_id is None else self.get_object(request, object_id)
        context = self.context(request, obj) | (extra_context or {})
        if not (self.has_change_permission(request, obj) if obj else self.has_add_permission(request)):
            if request.method == "POST" or not obj:
                raise PermissionDenied
            facts = cells_of(obj, self, self.readonly_fields or self.list_display)
            return render(request, "admin/object.html", context | {"title": str(obj)[:200], "facts": facts})
        posted = (request.POST, request.FILES) if request.method == "POST" else ()
        initial = {} if obj else {name: storable_text(value) for name, value in request.GET.dict().items()}
        form_class: Any = self.form
        form = form_class(*posted, instance=copy(obj), initial=initial, user=request.user)
        once = storable_text(request.POST.get("once", "")) or uuid4().hex
        with errors_on(form):
            if obj and form.is_valid():
                return self._change(request, form)
            if posted and not obj and (response := self._add(request, form, once)):
                return response
        title = f"Edit the {self.named(obj)}" if obj else f"New {self.opts.verbose_name}"
        return render(request, self.change_form_template, {"title": title, "form": form, "once": once} | context)

    def _add(self, request: HttpRequest, form: Any, once: str) -> HttpResponse | None:
        """Add the object, unless this very form has added it already, as after a double click or a reload."""
        lock: AbstractContextManager[Any] = transaction.atomic() if self.adds_atomically else nullcontext()
        with lock:
            User.objects.filter(pk=request.user.pk or 0).update(id=request.user.pk)  # The second request waits here.
            if earlier := history_of(self.model).filter(user=request.user.pk, change_message__contains=once).first():
                return self.response_repeated(request, self.get_object(request, earlier.object_id))
            if not form.is_valid():
                return None
            self.save_model(request, obj := form.save(commit=False), form, False)
            self.log_addition(request, obj, [{"added": {}}, {"form": once}])
        return self.response_add(request, obj)

    def _change(self, request: HttpRequest, form: Any) -> HttpResponse:
        changes = [_describe_change(form[name]) for name in form.changed_data]
        self.save_model(request, obj := form.save(commit=False), form, True)
        if changes:
            self.log_change(request, obj, [{"changed": {"fields": changes}}])
        return self.response_change(request, obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        return self.response_change(request, obj)

    def response_repeated(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if callable(self.view_on_site):
            return redirect(self.links(request, obj)["page"])
        messages.success(request, f"Saved the {self.named(obj)}.")
        return leave_dialog(request, self.url("changelist"))

    def delete_view(self, request: HttpRequest, object_id: Any, extra_context: Any = None) -> HttpResponse:
        """Ask, and then delete. It opens no transaction, since a use case may need many short ones."""
        obj = self.get_object(request, object_id)
        if not self.has_delete_permission(request, obj):
            raise PermissionDenied
        form = DeleteForm(request.POST if request.method == "POST" else None, str(obj) if self.delete_by_name else "")
        context = self.context(request, obj)
        if form.is_valid():
            with errors_on(form):
                self.delete_model(request, copy(obj))
                self.log_deletions(request, [obj])  # type: ignore[arg-type]
                messages.success(request, f"Deleted the {self.named(obj)}.")
                origin = urlsplit(request.headers.get("Referer", "")).path
                is_gone = origin.startswith(tuple(filter(None, context["links"].values())))
                return redirect(context["list_url"]) if is_gone else leave_dialog(request, context["list_url"])
        context |= {"title": f"Delete the {self.named(obj)}?", "form": form, "consequences": self.consequences(obj)}
        return render(request, "admin/delete_confirmation.html", context | {"losses": self.losses(obj)})

    def history_view(self, request: HttpRequest, object_id: Any, extra_context: Any = None) -> HttpResponse:
        obj = self.get_object(request, object_id)
        entries = history_of(self.model).filter(object_id=str(obj.pk)).select_related("user")
        context = {"title": f"History of the {self.named(obj)}", "page": paged(request, entries)}
        return render(request, "admin/object_history.html", self.context(request, obj) | context)


def history_of(model: type[Model]) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(content_type=get_content_type_for_model(model)).order_by("-id")


def record(request: HttpRequest, obj: Model, sentence: str) -> None:
    """Add to an object's history what a page outside the admin has done to it."""
    admin.site.get_model_admin(obj.__class__).log_change(request, obj, sentence)


def links_for(request: HttpRequest, obj: Model) -> dict[str, str]:
    """Return the `links` that admin/object_buttons.html shows, for an object's own page."""
    model_admin: Any = admin.site.get_model_admin(obj.__class__)
    return dict(model_admin.links(request, obj))


def list_page(model: type[Model]) -> View:
    """Return a model's list as a view, for a short URL such as /jobs/."""
    model_admin: Any = admin.site.get_model_admin(model)
    return page(model_admin.read_role, shows=model_admin.shows)(model_admin.changelist_view)


def _describe_change(field: forms.BoundField) -> str:
    """Return the label, with the old and the new value unless they are secret or long."""
    if isinstance(field.field.widget, forms.PasswordInput | forms.FileInput | forms.Textarea):
        return str(field.label)
    choices = {str(key): str(label) for key, label in getattr(field.field, "choices", ())}

    def text(value: Any) -> str:
        values = value if isinstance(value, list) else [value]
        shown = (choices.get(str(each), str(each)) for each in values if each not in (None, ""))
        return Truncator(", ".join(shown)).chars(100)

    return f"{field.label} from “{text(field.field.prepare_value(field.initial))}” to “{text(field.data)}”"
