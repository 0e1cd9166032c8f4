"""The small steps that most pipelines have."""

from django import forms

from pipelines.sdk import Condition, Item, JobError, ObjectTask, PatternField


class Tidy(ObjectTask):
    """Turn a page into well-formed XHTML in UTF-8, reading it as a browser would."""

    name = "tidy"
    pure = True

    def process(self, item: Item) -> None:
        if item.is_page:
            item.tidy()


class Matches(Condition):
    """Does the URI match a regular expression?"""

    name = "matches"
    pure = True

    class Options(forms.Form):
        uri = PatternField(label="URI", help_text="Searched for anywhere in the URI. Use ^ and $ to anchor it.")

    def holds(self, item: Item) -> bool:
        return self.options["uri"].search(item.uri) is not None


class SetMetadata(ObjectTask):
    """Set a metadata field to a value."""

    name = "set-metadata"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The field to set.")
        value = forms.CharField(required=False, help_text="Its new value.")

    def process(self, item: Item) -> None:
        item.metadata[self.options["name"]] = self.options["value"]


class Echo(ObjectTask):
    """Write a line about the item to the job's log."""

    name = "echo"
    changes = False

    class Options(forms.Form):
        message = forms.CharField(required=False, help_text="By default, the item's URI, type, size and metadata.")

    def process(self, item: Item) -> None:
        summary = f"{item.uri} ({item.media_type}, {item.size:,} bytes) {item.metadata}"
        self.log.info("%s", self.options["message"] or summary)


class Include(ObjectTask):
    """Run another pipeline's steps here.

    They take this step's place when a job starts, with ids such as `include/tidy`.
    """

    name = "include"

    class Options(forms.Form):
        pipeline = forms.CharField(help_text="The name of a saved task pipeline.")

    def open(self) -> None:
        raise JobError("This step stands for others, and works only inside a task pipeline.")
