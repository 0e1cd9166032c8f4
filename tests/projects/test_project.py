from projects.models import Project


def test_a_slug_keeps_the_parts_of_a_host_apart_and_is_numbered_if_taken(db):
    slugs = [Project.objects.create(name=name).slug for name in ("127.0.0.1-8001", "127 0 0 1 8001", "…")]
    assert slugs == ["127-0-0-1-8001", "127-0-0-1-8001-2", "project"]
