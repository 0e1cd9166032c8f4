"""The dialog behind a play button."""

from dataclasses import replace

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.engine import jobs
from pipelines.forms.play import TRIAL_ITEMS, PlayForm
from pipelines.grants import Actor
from pipelines.models import Attachment, Pipeline
from pipelines.revisions import attach
from pipelines.sdk.definition import InvalidPipelineError
from projects.base.pages import errors_on, leave_dialog, page, render
from projects.models import Project
from projects.roles import Role


@page(Role.OPERATOR, Role.OPERATOR)
def play(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    pipeline = get_object_or_404(Pipeline, pk=pk, kind=Pipeline.Kind.TASK)
    panel = project.attachments.filter(pipeline=pipeline).first() or Attachment(project=project, pipeline=pipeline)
    form = PlayForm(request.POST or None, pipeline, panel, Actor.of(request.user))
    if not panel.pk and not Actor.of(request.user).designs:
        del form.fields["remember"]  # That would attach the pipeline.
    elif project.schedules.filter(pipeline=pipeline).exists():
        form.fields["remember"].help_text = "This pipeline's schedules will use them too."
    else:
        form.initial["remember"] = True
    if form.is_valid():
        with errors_on(form):
            try:
                _submit(request, form, panel)
            except InvalidPipelineError as error:
                form.show_problems(error)
            else:
                return leave_dialog(request, "project", slug)
    context = {"title": f"Play {pipeline}", "project": project, "form": form, "holder": jobs.lock_holder(project)}
    return render(request, "pipelines/play.html", context)


@transaction.atomic
def _submit(request: HttpRequest, form: PlayForm, panel: Attachment) -> None:
    """Remember the options and start the job, as asked. If the job is refused, nothing is remembered."""
    actor, given, only_save = Actor.of(request.user), form.cleaned_data, "save" in request.POST
    options = form.options(unlike=form.shown)
    if not given.get("grant"):
        actor = replace(actor, only_shown=form.shown_hosts)
    if "remember" in form.fields and (only_save or given["remember"]):
        attach(panel.project, panel.pipeline, actor, form.options(unlike=form.written), given["log_level"])
        options = {}
    elif given.get("grant"):
        options = form.options(unlike=form.written) | options
    if only_save:
        messages.success(request, f"Saved the options of {panel.pipeline} on {panel.project}.")
        return
    fields = {"log_level": given["log_level"], "dry_run": given["dry_run"], "limit": given["trial"] and TRIAL_ITEMS}
    jobs.start(panel.project, panel.pipeline, actor, options, **fields)
