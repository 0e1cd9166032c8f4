"""Giving a project its resources and properties."""

import posixpath
from contextlib import closing
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from pipelines.inputs.file import TableOptions, given_table
from pipelines.inputs.folders import FilesOptions, is_hidden, is_wanted, open_files
from pipelines.sdk import JobError, ListField, PathField, Project, ProjectTask, ResourceField
from projects.errors import CpfError
from projects.large_files import whole
from projects.models.project import valid_name
from projects.resources import check_name
from projects.wording import counted


class ImportResources(ProjectTask):
    """Save files as the project's resources, each named by its relative path.

    A job keeps the resources that it started with, so these serve later jobs.
    """

    name = "import-resources"

    class Options(FilesOptions):
        folder = forms.CharField(required=False, help_text="Put this folder before each name, such as styles.")

    def run(self, project: Project) -> None:
        with closing(open_files(self.options["path"])) as files:
            names = []
            for name, skip_reason in files.names():
                if skip_reason:
                    self.log.warning("%s was left out: %s.", name, skip_reason)
                elif is_wanted(name, self.options) and not is_hidden(name):
                    names.append(name)
            for name in names:
                self.job.checkpoint()
                project.import_resource(posixpath.join(self.options["folder"], name), whole(files.read(name)))
        self.log.info("Imported %s.", counted(len(names), "resource"))


class SetProperties(ProjectTask):
    """Set or remove the project's properties, which options use as `${project.NAME}`.

    A job keeps the properties that it started with, so these serve later jobs.
    """

    name = "set-properties"

    class Options(TableOptions):
        field_order = ["set", "remove"]
        set = ListField(
            forms.CharField(validators=[RegexValidator(r"^[\w.-]{1,100}\s*=", "Write NAME=VALUE.")]),
            help_text="Properties to set, as NAME=VALUE.",
        )
        remove = ListField(forms.CharField(validators=[valid_name]), help_text="The names of properties to remove.")
        path = PathField(
            "imports", required=False, help_text="A table with the columns name and value, under imports/."
        )
        resource = ResourceField(required=False, help_text="Or such a table among the project's resources.")

        def clean(self) -> dict[str, Any]:
            if not any(self.data.values()):
                raise forms.ValidationError("Give properties to set or remove, or a table of them.")
            return self.cleaned_data

    def run(self, project: Project) -> None:
        values: dict[str, str | None] = {}
        if self.options["path"] or self.options["resource"]:
            table, source = given_table(self, ("name", "value"))
            for row in table:
                name, where = row["name"], f"{source}, row {row.number}"
                try:
                    check_name("property", name)
                except CpfError as error:
                    raise JobError(f"{where}: {error}") from None
                if values.setdefault(name, row["value"]) != row["value"]:
                    raise JobError(f"{where}: an earlier row gives {name} another value.")
        for name, _, value in (line.partition("=") for line in self.options["set"]):
            values[name.strip()] = value.strip()
        for name, setting in (values | dict.fromkeys(self.options["remove"])).items():
            project.set_property(name, setting)
