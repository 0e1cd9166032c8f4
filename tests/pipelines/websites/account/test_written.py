from html import escape

from hypothesis import given
from hypothesis import strategies as st

from pipelines.formats.markdown import to_markdown
from pipelines.websites.account.written import Written, letters

TEXT = st.text("ab é*_`[]()<>&!#|\\-:1.", min_size=1, max_size=12).map(lambda text: f"x{text}y")
SHAPES = st.sampled_from([
    "<p>{}</p>", "<h2 id='s'>{}</h2>", "<ol><li>{}</ol>", "<p><code>{}</code></p>", "<pre>{}</pre>",
    "<ul><li><pre>{}</pre></ul>", "<table><tr><td>{}<td>z</table>", "<table><tr><td colspan=2>{}</table>",
    "<blockquote><p><em>{}</em></blockquote>", "<dl><dt>z<dd>{}</dl>",
])  # fmt: skip


def read_back(html):
    return Written(f"---\ntitle: t\n---\n\n{to_markdown(html, extended=True)}", is_markdown=True)


@given(SHAPES, TEXT)
def test_text_and_links_are_found_again_in_markdown(shape, text):
    assert read_back(shape.format(escape(text))).has_letters(letters(text))
    assert read_back(shape.format(f'<a href="/a_(b).html">{escape(text)}</a>')).link_texts()[letters(text)] == 1


def test_a_linked_picture_is_shown_and_its_original_is_linked():
    written = read_back('<a href="../big%20pier.jpg" title="Big"><img src="i/pier.jpg" alt="A [pier]"></a>')
    assert (written.shown, written.linked) == ({"pier.jpg"}, {"big pier.jpg"})


def test_the_new_site_s_own_navigation_does_not_count():
    assert not Written("<nav>Tides</nav><main>Boats</main>").has_letters(b"Tides")


def test_a_passage_with_something_put_into_it_is_there_and_one_cut_short_is_not():
    passage = "The ferry leaves the quay at nine and comes back at noon"
    assert Written(passage.replace(" and ", " (or ten) and ")).has_words(passage)
    assert not Written(passage[:30]).has_words(passage)


def test_a_link_around_blocks_is_not_ended_by_an_anchor_in_it():
    assert read_back('<a href="/tides"><div id="card"><p>Tides</p></div></a>').link_texts()[b"Tides"] == 1
