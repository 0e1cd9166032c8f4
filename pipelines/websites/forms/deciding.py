"""What the bar of decisions sends, and the dialogs that complete it."""

from django import forms
from django.http import QueryDict

from pipelines.websites.deciding.approvals import MAX_NOTE
from pipelines.websites.deciding.lists import LISTS, found_by
from pipelines.websites.deciding.selection import Selection
from pipelines.websites.models import Site
from pipelines.websites.planning.patterns import MAX_LENGTH, Patterns, as_pattern
from projects.errors import CpfError

_WHOLE = (("type", "content"), ("type", "all"))  # The filters under which a tree shows its sections whole.
_FOCUSED = {"autofocus": True}


class _TextsField(forms.MultipleChoiceField):
    widget = forms.MultipleHiddenInput

    def valid_value(self, value: str) -> bool:
        return "\0" not in value


class SelectionForm(forms.Form):
    """The ticked URLs, patterns and families of a list, or all that its filters give."""

    url = _TextsField(required=False)
    family = _TextsField(required=False)
    children = forms.BooleanField(required=False, widget=forms.HiddenInput)
    everything = forms.BooleanField(required=False, widget=forms.HiddenInput)
    list = forms.ChoiceField(choices=[(name, name) for name in LISTS], required=False, widget=forms.HiddenInput)
    filters = forms.CharField(required=False, widget=forms.HiddenInput)
    export = forms.IntegerField(required=False, widget=forms.HiddenInput)  # The job whose pages were shown.

    def selection(self, site: Site) -> Selection:
        given = self.cleaned_data
        named, filters = given["url"], QueryDict(given["filters"]).dict()
        if given["list"] and (given["everything"] or given["family"]):
            families = () if given["everything"] else given["family"]
            return Selection(site, found=found_by(site, given["list"], filters, families), children=given["children"])
        branches = [each for each in named if "://" not in each]
        if given["list"] and branches and any(each[0] != "section" and each not in _WHOLE for each in filters.items()):
            # A branch of a filtered tree stands only for what it shows.
            inside = Patterns(as_pattern(site.start_url, each) for each in branches).find
            found = [url for url in found_by(site, given["list"], filters) if inside(url)]
            return Selection(site, [each for each in named if each not in branches], found)
        if not named:
            raise CpfError("Tick the URLs first.")
        return Selection(site, named, children=given["children"])


class MergeForm(SelectionForm):
    to = forms.CharField(
        label="Into",
        max_length=MAX_LENGTH,
        widget=forms.TextInput(_FOCUSED),
        help_text="The surviving page's URL, old or new, or an address on another host. "
        "Links and visitors go there, and the merged content is left behind.",
    )


class MoveForm(SelectionForm):
    to = forms.CharField(
        max_length=MAX_LENGTH,
        widget=forms.TextInput(_FOCUSED),
        help_text="The new path, such as /services/bins/. Several pages move into it as a folder. "
        "An address on another host makes a redirect, in which * stands for the old path.",
    )


class ApprovalForm(SelectionForm):
    note = forms.CharField(
        required=False,
        max_length=MAX_NOTE,
        widget=forms.TextInput(_FOCUSED),
        help_text="For the final report. A page that changes afterwards needs approval again.",
    )


class PatternForm(forms.Form):
    pattern = forms.CharField(
        max_length=MAX_LENGTH,
        widget=forms.TextInput(_FOCUSED | {"placeholder": "/tag/*"}),
        help_text="An old path, in which * stands for any text. It also holds for pages that later crawls find. "
        "A decision about one URL overrules it.",
    )
    verb = forms.ChoiceField(
        label="Decision",
        choices=[
            ("drop", "Drop"), ("keep", "Keep"), ("merge", "Merge into, or redirect to"), ("move", "Move to"),
            ("convert", "Convert documents into pages"),
        ],
    )  # fmt: skip
    to = forms.CharField(
        label="Target",
        required=False,
        max_length=MAX_LENGTH,
        help_text="To merge or move. Its stars take the text of the pattern's, as in /blog/* for /news/*.",
    )
