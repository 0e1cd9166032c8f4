from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from projects.resources import save_resource


def test_adding_a_resource_never_replaces_one_and_editing_does(console, project):
    saved = save_resource(project, "list.csv", b"mine")
    for page, args, size in (("add", [], 4), ("change", [saved.pk], 5)):
        url = reverse(f"admin:projects_resource_{page}", args=args)
        console.post(url, project=project.pk, file=SimpleUploadedFile("list.csv", b"other"))
        assert project.resources.get().size == size
