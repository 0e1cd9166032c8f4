"""The forms for a project, and for its properties, secrets and resources."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS

from projects.base.forms import AdminForm, MergingForm
from projects.db.storable import storable_text
from projects.models import Project, Resource, Secret
from projects.models.project import valid_name
from projects.scope import scoped

TAKEN = "The project already has this. Choose another name, or change that one in its row."


class ProjectForm(AdminForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3})}

    @scoped(None)
    def validate_unique(self) -> None:
        super().validate_unique()


class PurgeForm(forms.Form):
    keep_versions = forms.IntegerField(
        label="Versions to keep of each other document",
        required=False,
        min_value=1,
        max_value=1_000_000,
        help_text="Leave it empty to keep them all. A job cannot be undone once the versions before it are gone.",
    )


class PropertyForm(MergingForm, forms.Form):
    """Changes the property that is named, or else adds one."""

    name = forms.CharField(max_length=100, validators=[valid_name], help_text="Options use it as ${project.NAME}.")
    value = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: Any, project: Project, name: str) -> None:
        super().__init__(data, initial={"name": name, "value": project.properties.get(name)})
        self.taken, self.fields["name"].disabled = project.properties.keys() - {name}, bool(name)

    def clean_name(self) -> str:
        if (name := self.cleaned_data["name"]) in self.taken:
            raise forms.ValidationError(TAKEN)
        return str(name)

    def clean_value(self) -> str:
        return str(self.cleaned_data["value"]).replace("\r\n", "\n")


class SecretForm(AdminForm):
    fixed = ("project", "name")

    value = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), help_text="It is never shown again."
    )

    class Meta:
        model = Secret
        fields = ["project", "name", "host"]
        help_texts = {
            "name": "Options use it as ${secret.NAME}.",
            "host": "The only host that it may be sent to, such as example.org.",
        }
        error_messages = {NON_FIELD_ERRORS: {"unique_together": TAKEN}}


class ResourceForm(AdminForm):
    fixed = ("project", "name")

    file = forms.FileField(
        allow_empty_file=True, widget=forms.FileInput({"data-max-bytes": settings.CPF_MAX_DOCUMENT_BYTES})
    )
    name = forms.CharField(required=False, max_length=255, help_text="By default, the file's.")

    class Meta:
        model = Resource
        fields = ["project"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["name"] = self.instance.name

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        if not self.instance.pk and "project" in given and "file" in given:
            name = storable_text(given.get("name") or given["file"].name)
            if given["project"].resources.filter(name=name).exists():
                raise forms.ValidationError(TAKEN)
        return given
