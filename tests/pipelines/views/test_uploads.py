"""Uploading documents in the console."""

from django.core.files.uploadedfile import SimpleUploadedFile

from projects.models import Version


def upload(console, project, *files, **fields):
    files = [SimpleUploadedFile(*file) for file in files]
    return console.post(f"/projects/{project.slug}/documents/upload/", uploads=files, **fields)


def test_several_files_are_stored_with_their_types(console, project, put):
    put("/in/a.html", "old", metadata={"title": "A"})
    files = ("a.html", b"<p>new"), ("b.csv", b"a,b", "application/vnd.ms-excel"), ("c.xyz1", b"", "model/odd")
    assert "2 new, 1 replaced" in upload(console, project, *files, folder="/in/", collection="drop").text
    found = Version.objects.current(project).values_list("document__uri", "media_type", "collections", "user")
    assert list(found) == [
        ("/in/a.html", "text/html", ["drop"], "designer"),
        ("/in/b.csv", "text/csv", ["drop"], "designer"),
        ("/in/c.xyz1", "model/odd", ["drop"], "designer"),
    ]
    assert Version.objects.current(project)[0].metadata == {"title": "A"}


def test_if_one_file_is_refused_none_is_stored(console, project, settings):
    settings.CPF_MAX_DOCUMENT_BYTES = 10
    assert "big.txt: The content is larger" in upload(console, project, ("a.txt", b"a"), ("big.txt", b"x" * 11)).text
    assert "Two files are named" in upload(console, project, ("a.txt", b"a"), ("a.txt", b"b")).text
    assert not project.documents.exists()
