import pytest
import turbohtml

from pipelines.websites.entries.regions import Page
from pipelines.websites.entries.site_name import find_name


@pytest.mark.parametrize("title", ["{} | Town 2.1", "Town 2.1: {}", "{} (Town 2.1)"])
def test_the_name_in_the_titles_comes_without_what_sets_it_off(title):
    sources = [f"<title>{title.format(name)}</title>" for name in ("Bins", "Roads", "Tides")]
    assert find_name([Page(turbohtml.parse(each), "https://town.example/") for each in sources]) == "Town 2.1"
