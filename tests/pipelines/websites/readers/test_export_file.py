import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.websites.models import Media
from pipelines.websites.readers.base import plain_text
from pipelines.websites.readers.wordpress.rendering import Renderer, in_paragraphs
from pipelines.websites.readers.wordpress.wxr import read_nodes
from projects.errors import CpfError
from tests.support.samples.wordpress_export import export, item


def titles(content):
    return [node["title"] for node in read_nodes(content, "site.xml") if node.tag == "item"]


def test_a_file_with_warnings_ahead_and_control_characters_inside_reads_like_a_clean_one():
    clean = export("http://old.example/", item(1, "Tides"))
    assert titles(b"\n\nNotice: a plug-in complains\n" + clean.replace(b"Tides", b"Ti\x0bdes")) == ["Tides"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"title,body\n", "not a WordPress export"),
        (b"<rss><channel><title>A feed</title></channel></rss>", "not a WordPress export"),
        (b'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY a "b">]><rss/>', "not a WordPress export"),
        (export("http://old.example/", item(1, "Tides"))[:-30], "breaks off"),
        (export("http://old.example/", "<item></title>"), "is damaged"),
    ],
)
def test_a_file_that_is_no_whole_export_is_refused_with_the_cause(content, message):
    with pytest.raises(CpfError, match=message):
        titles(content)


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("One\ntwo\n\nThree", "<p>One<br>\ntwo</p>\n<p>Three</p>"),
        ("<pre>a\n\n[gallery]</pre>", "<pre>a\n\n[gallery]</pre>"),
        ('[caption id="a"]<img src="q.png" /> A quay[/caption]', "<figcaption>A quay</figcaption>"),
        ('[gallery ids="4"]', '<img src="http://old.example/4.png" alt="&quot;4&quot;">'),
        ("[audio http://old.example/a.mp3]", '<audio controls src="http://old.example/a.mp3">'),
        ('<!-- wp:block {"ref":9} /-->', "<p>Opening hours</p>"),
    ],
)
def test_stored_content_is_shown_as_wordpress_would(stored, shown):
    def pictures(ids, _):
        return [Media(f"http://old.example/{id}.png", f'"{id}"') for id in ids]

    assert shown in Renderer(pictures, {9: "<p>Opening hours</p>"}).render(stored, 1)


@given(st.lists(st.sampled_from(["ebb ", "flow ", "\n", "\n\n", "<ul>", "<li>", "</li>", "</ul>", "<b>", "</b>"])))
def test_making_paragraphs_changes_no_word(parts):
    assert plain_text(in_paragraphs("".join(parts))).split() == plain_text("".join(parts)).split()


def test_files_come_from_a_folder_of_uploads_and_a_plug_ins_shortcodes_are_named(site, migrate, tmp_path):
    (tmp_path / "uploads").mkdir()
    (tmp_path / "uploads/map.png").write_bytes(b"a map")
    (tmp_path / "secret.png").write_bytes(b"a secret")
    (tmp_path / "uploads/quay.png").write_bytes(b"a quay")
    names = "map-30x20.png", "..%2Fsecret.png", "quay.png?ver=2", f"{'long' * 70}.png"
    pictures = "".join(f'<img src="/wp-content/uploads/{name}">' for name in names)
    (file := tmp_path / "site.xml").write_bytes(
        export(site.url, item(1, "Tides", f'{pictures} [form id="3"]', site.url))
    )
    migrated = migrate(crawling={"wordpress_export_file": file, "wordpress_uploads": tmp_path / "uploads"})
    assert sorted(path.read_bytes() for path in migrated.out.rglob("*.png")) == [b"a map", b"a quay"]
    assert "[form] in 1" in migrated.summary
    assert not site.requests("/tides/")
