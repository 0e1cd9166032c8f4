"""The task catalogue, and the editor of task libraries."""

from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.builder.usage import pipelines_by_task
from pipelines.catalogue import Catalogue, LibraryError, save_library
from pipelines.models import TaskLibrary
from pipelines.reference import KINDS, by_subject
from projects.base.pages import error_page, page, render
from projects.roles import Role

STARTERS = Path(__file__).parent.parent / "builder" / "starters"
EDITING_IS_OFF = "Editing task libraries is off. Start CPF with CPF_SCRIPTED_TASKS=1 to turn it on."


@page()
def catalogue(request: HttpRequest) -> HttpResponse:
    users = pipelines_by_task()
    subjects = {
        subject: [(sheet, users.get(sheet.name, [])) for sheet in sheets]
        for subject, sheets in by_subject(Catalogue.current()).items()
    }
    context = {"title": "Tasks", "subjects": subjects, "kinds": KINDS, "libraries": TaskLibrary.objects.all()}
    return render(request, "pipelines/tasks.html", {**context, "editing": settings.CPF_SCRIPTED_TASKS})


class LibraryForm(forms.Form):
    use_required_attribute = False  # The source's own control is hidden behind the editor.

    name = forms.CharField(max_length=200, help_text="Importing a file with this name, and .py, replaces the library.")
    source = forms.CharField(strip=False, widget=forms.Textarea)
    base = forms.CharField(required=False, widget=forms.HiddenInput)  # The digest that the edit started from.

    def __init__(self, data: dict[str, str] | None, library: TaskLibrary | None, starter: str) -> None:
        self.library = library
        saved = library and {"name": library.name, "source": library.version.source, "base": library.version_id}
        super().__init__(data, initial=saved or {"source": (STARTERS / f"{starter}.txt").read_text(encoding="utf-8")})
        self.fields["name"].disabled = bool(library)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not self.library and TaskLibrary.objects.filter(name=name).exists():
            raise forms.ValidationError("Another library has this name.")
        return name

    def clean_source(self) -> str:
        return str(self.cleaned_data["source"]).replace("\r\n", "\n")

    def clean(self) -> dict[str, Any] | None:
        if self.library and self.cleaned_data.get("base") != self.library.version_id:
            self.data = {**self.data, "base": self.library.version_id}
            raise forms.ValidationError(
                f"{self.library.author} saved this library while you were editing. Save again to replace their version."
            )
        return super().clean()


@page(Role.SUPERUSER, Role.SUPERUSER)
def library(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """With editing off, a saved library can still be read."""
    saved = get_object_or_404(TaskLibrary, pk=pk) if pk else None
    if not settings.CPF_SCRIPTED_TASKS and request.method == "POST":
        return error_page(request, 403, EDITING_IS_OFF)
    kind = request.GET.get("kind", "") if request.GET.get("kind") in KINDS else "object"
    form, line = LibraryForm(request.POST.dict() or None, saved, kind), 0
    if form.is_valid():
        try:
            now = save_library(form.cleaned_data["name"], form.cleaned_data["source"], request.user.get_username())
        except LibraryError as error:
            kept = " The version saved before stays in use." if saved else ""
            form.add_error(None, f"The library was not saved.{kept}\n{error}")
            line = error.line
        else:
            messages.success(request, f"Saved {', '.join(now.tasks)}. New jobs use this version.")
            for need in _needs(set(saved.tasks if saved else ()) - set(now.tasks)):
                messages.warning(request, f"{need} The library no longer has it.")
            return redirect("library", now.pk)
    context = {"title": saved.name if saved else "New library", "library": saved, "form": form, "line": line}
    return render(
        request,
        "pipelines/library.html",
        {**context, "kinds": KINDS, "kind": kind, "editing": settings.CPF_SCRIPTED_TASKS},
    )


@page(Role.SUPERUSER, Role.SUPERUSER)
def delete_library(request: HttpRequest, pk: int) -> HttpResponse:
    """Deleting runs no code, so it is offered even with editing off."""
    saved = get_object_or_404(TaskLibrary, pk=pk)
    if request.method == "POST":
        saved.delete()
        messages.success(request, f"Deleted the library {saved.name}.")
        return redirect("tasks")
    message = " ".join([f"Its tasks go with it: {', '.join(saved.tasks)}.", *_needs(set(saved.tasks))])
    context = {"title": f"Delete {saved.name}?", "message": message, "submit": "Delete", "tone": "danger"}
    return render(request, "projects/base/dialog.html", context)


def _needs(tasks: set[str]) -> list[str]:
    users = pipelines_by_task() if tasks else {}
    return [f"{task} is used by {', '.join(map(str, users[task]))}." for task in sorted(tasks & users.keys())]
