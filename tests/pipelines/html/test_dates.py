import pytest
from django.utils import formats, translation
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.html.dates import find_date, read_date


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("le 1er févr. 2020", "fr-FR", "2020-02-01"),
        ("12 de enero de 2019", "", "2019-01-12"),
        ("5 января 2020 г.", "ru", "2020-01-05"),
        ("2020年3月4日", "", "2020-03-04"),
        ("Sept. 3rd, 1993 at 10:30", "de", "1993-09-03"),
        ("01/02/2024", "fr", "2024-02-01"),
        ("01/02/2024", "en-US", ""),
        ("31 February 2020", "en", ""),
        ("3 locks 2020", "../x", ""),
    ],
)
def test_a_date_is_read_in_the_pages_language(text, language, day):
    assert read_date(text, language) == day


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.dates().map(lambda day: day.replace(year=1904 + day.year % 48 * 4)),
    st.sampled_from(
        [
            "ca",
            "cs",
            "da",
            "de",
            "el",
            "en",
            "es",
            "fi",
            "fr",
            "hu",
            "it",
            "ja",
            "ko",
            "nb",
            "nl",
            "pl",
            "pt",
            "ro",
            "ru",
            "sv",
            "tr",
            "uk",
        ]
    ),
)
def test_a_date_is_read_as_django_writes_it_in_that_language(day, language):
    with translation.override(language):
        text = formats.date_format(day)
    assert find_date(text, language) == day.isoformat(), text
