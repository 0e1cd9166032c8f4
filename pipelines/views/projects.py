"""A project's page, and creating, editing, purging and deleting projects."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize

from pipelines import retention
from pipelines.views.panels import activity, counted_projects, panels
from projects.base.pages import errors_on, page, paged, render
from projects.models import Project
from projects.roles import Role
from projects.search import filter_contains


class ProjectForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3})}


class PurgeForm(forms.Form):
    keep_versions = forms.IntegerField(
        label="Versions to keep of each other document",
        required=False,
        min_value=1,
        max_value=1_000_000,
        help_text="Leave it empty to keep them all. A job cannot be undone once the versions before it are gone.",
    )


class DeleteForm(forms.Form):
    name = forms.CharField(label="Type the project's name to confirm", widget=forms.TextInput({"autocomplete": "off"}))


@page()
def project_list(request: HttpRequest) -> HttpResponse:
    projects = filter_contains(counted_projects(), request.GET.get("q", ""), "name", "description")
    return render(request, "pipelines/projects.html", {"title": "Projects", "page": paged(request, projects)})


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(panels(), slug=slug)
    context = {"title": project.name, "project": project, "properties": sorted(project.properties.items())}
    return render(request, "pipelines/project.html", context | activity(project.jobs.listed().active()))


@page(Role.DESIGNER, Role.DESIGNER)
def edit(request: HttpRequest, slug: str = "") -> HttpResponse:
    form = ProjectForm(request.POST or None, instance=get_object_or_404(Project, slug=slug) if slug else None)
    if form.is_valid():
        project = form.save(commit=False)
        project.save(update_fields=list(form.fields) if slug else None)  # A job may be setting its properties.
        return redirect("project", project.slug)
    title, submit = ("Edit the project", "Save") if slug else ("New project", "Create")
    return render(request, "projects/base/dialog.html", {"title": title, "form": form, "submit": submit})


@page(Role.DESIGNER, Role.DESIGNER)
def purge(request: HttpRequest, slug: str) -> HttpResponse:
    project, form = get_object_or_404(Project, slug=slug), PurgeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            documents, versions, _ = retention.purge(project, form.cleaned_data["keep_versions"])
            erased = f"{documents:,} hidden document{pluralize(documents)} and {versions:,} old version"
            messages.success(request, f"Erased {erased}{pluralize(versions)}.")
            return redirect("project", slug)
    hidden = project.documents.filter(hidden=True).count()
    message = (
        f"This erases for good the documents that were deleted or cleared ({hidden:,} now) with their history, "
        "and all content that nothing uses any more."
    )
    context = {"title": f"Purge {project}?", "message": message, "form": form, "submit": "Purge", "tone": "danger"}
    return render(request, "projects/base/dialog.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    project, form = get_object_or_404(counted_projects(), slug=slug), DeleteForm(request.POST or None)
    if form.is_valid() and form.cleaned_data["name"].split() != project.name.split():
        form.add_error("name", "That is not its name.")
    if form.is_valid():
        with errors_on(form):
            retention.delete_project(project)
            messages.success(request, f"Deleted the project {project}.")
            return redirect("projects")
    context = {"title": f"Delete {project}?", "project": project, "form": form}
    return render(request, "pipelines/delete_project.html", context | {"goes": retention.what_goes_with(project)})
