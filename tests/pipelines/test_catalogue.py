import pytest

from pipelines.catalogue import Catalogue, LibraryError, save_library

GOOD = """from cpfsite.sdk import ObjectTask

class Mine(ObjectTask):
    name = "mine"
    def process(self, item):
        pass
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("pass", "pass)", "line 6: SyntaxError"),
        ("def process", "def proces", "line 3: Mine needs the method process"),
        ('"mine"', '"store"', "belongs to a built-in task"),
        ('"mine"', '"mine"\n    class Options: pass', "do not subclass django.forms.Form"),
        ('"mine"', '"mine"\n    outcomes = "next"', "tuple of names"),
        ('name = "mine"', "", "defines no task"),
    ],
)
def test_a_faulty_library_is_refused_and_the_last_good_one_stays(db, old, new, said):
    good = save_library("mine", GOOD, "test").version_id
    with pytest.raises(LibraryError, match=said):
        save_library("mine", GOOD.replace(old, new), "test")
    assert Catalogue.current().libraries == {"mine": good}
