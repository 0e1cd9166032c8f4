import pytest
import turbohtml

from pipelines.websites.account.concerns import concerns_in


@pytest.mark.parametrize(
    ("markup", "matters"),
    [
        ("<script>document.getElementById('mail').innerHTML = who</script>", True),
        ('<script src="https://widgets.example/map.js"></script><p>Find us here.</p>', True),
        ("<canvas></canvas>", True),
        ('<p>The end.</p><script src="https://counter.example/c.js"></script>', False),
        ("<script>count('visit')</script>", False),
        ('<script type="application/json">"document.write"</script>', False),
        ('<form><input type="hidden" name="state"><input type="submit"></form>', False),
    ],
)
def test_only_a_script_or_form_that_a_reader_would_miss_matters(markup, matters):
    assert bool(list(concerns_in(turbohtml.parse(f"<body>{markup}").select_one("body"), "/"))) is matters
