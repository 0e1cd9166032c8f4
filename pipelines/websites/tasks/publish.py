"""The tasks that load an export into a running WordPress. The publisher is imported only when a job needs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django import forms

from pipelines.sdk import (
    AddressField,
    Item,
    JobError,
    ObjectTask,
    PathField,
    Project,
    ProjectTask,
    SecretField,
    Selector,
    Task,
)
from pipelines.sdk.options import clean_options
from pipelines.websites.tasks.record import steps_of

if TYPE_CHECKING:
    from pipelines.websites.export.publishing.destination import Destination

DESTINATION = "wordpress"  # The shared value in which the selector leaves what it learnt.


class ExportSelector(Selector):
    """Select the authors, terms, files, posts, comments and menus of an export, for a running WordPress."""

    name = "export-selector"

    class Options(forms.Form):
        folder = PathField("exports", help_text="An export that a migration to WordPress wrote.")
        into = AddressField(label="Address of the WordPress", help_text="The home page of the WordPress site.")
        username = forms.CharField(help_text="One of its administrators.")
        password = SecretField(help_text="That user's application password.")
        overwrite = forms.BooleanField(
            initial=False, help_text="Also replace what has been edited or deleted there since it was published."
        )

    @property
    def slots(self) -> int:
        """One worker takes the items in order, so that a parent is there before its child."""
        return 1

    def select(self) -> Iterator[Item]:
        from pipelines.websites.export.publishing.contents import ExportContents

        contents = ExportContents(self.options["folder"], self.project.id)
        with closing(_destination(self)) as destination:
            if not self.job.dry_run:
                destination.published.refresh(self.job.checkpoint)
        yield from contents.items()


class PublishItem(ObjectTask):
    """Create or update an item in the WordPress that `export-selector` names. One that was edited there fails."""

    name = "publish-item"
    outcomes = ("created", "updated", "unchanged")
    changes, outside_effects = False, True

    def open(self) -> None:
        self.destination = _destination(self)

    def close(self) -> None:
        self.destination.close()

    def process(self, item: Item) -> str:
        from pipelines.websites.export.publishing.publisher import PUBLISHERS

        return str(PUBLISHERS[item.metadata["kind"]](self.destination, item.metadata))


class RecordAddresses(ProjectTask):
    """Put the addresses that WordPress gave into the export's manifest, redirects and report."""

    name = "record-addresses"
    outside_effects = True

    def run(self, project: Project) -> None:
        from pipelines.websites.export.publishing.addresses import record_addresses

        with closing(_destination(self)) as destination:
            for notice in record_addresses(destination, self.job.id):
                self.log.warning("%s", notice)


def _destination(task: Task) -> Destination:
    """Return the WordPress that the job's `export-selector` names. The first step to ask examines it."""
    from pipelines.websites.export.publishing.destination import Destination

    if not (selectors := steps_of(task.job.id, ExportSelector.name)):
        raise JobError(f"{task.name} must follow an export-selector.")
    options: dict[str, Any] = clean_options(ExportSelector, next(iter(selectors.values())), task.job)[0]
    destination = Destination(options, task.job, known := task.job.shared.get(DESTINATION))
    if not known:
        task.job.shared.set(DESTINATION, asdict(destination.site))
    return destination
