"""The forms for a project's properties, secrets and resources."""

from django import forms

from projects.models.project import valid_name


class PropertyForm(forms.Form):
    name = forms.CharField(max_length=100, validators=[valid_name], help_text="Options use it as ${project.NAME}.")
    value = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))

    def clean_value(self) -> str:
        return str(self.cleaned_data["value"]).replace("\r\n", "\n")


class SecretForm(forms.Form):
    name = forms.CharField(max_length=100, validators=[valid_name], help_text="Options use it as ${secret.NAME}.")
    host = forms.CharField(max_length=260, help_text="The only host that it may be sent to, such as example.org.")
    value = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), help_text="It is never shown again."
    )


class ResourceForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)
    name = forms.CharField(
        required=False, max_length=255, help_text="By default, the file's. It replaces a resource of that name."
    )
