"""The console through HTTP, read as a user would read it."""

from django.test import Client
from django.urls import reverse
from lxml import html

MARKUP = '<img src=x onerror="alert(1)">'


def admin_url(view, thing):
    """The admin's URL for a model or, for a view of one object, for that object."""
    name = f"admin:{thing._meta.app_label}_{thing._meta.model_name}_{view}"
    return reverse(name, args=[] if isinstance(thing, type) else [thing.pk])


class Console:
    def __init__(self, user):
        self.client = Client()
        self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def get(self, path, expected=200, /, **query):
        response = self.client.get(path, query)
        assert response.status_code == expected
        return Shown(response)

    def post(self, path, **data):
        """The page that the form leads to."""
        response = self.client.post(path, data, follow=True)
        assert response.status_code == 200
        return Shown(response)

    def submit(self, path, changes=None):
        """Send a dialog's form as it stands, but for the changes. None unticks a box."""
        return self.post(path, **self.get(path).form(changes))

    def download(self, path, **query):
        response = self.client.get(path, {"download": 1, **query})
        assert response["Content-Disposition"].startswith("attachment")
        return response.getvalue().decode("utf-8-sig")


class Shown:
    def __init__(self, response):
        self.tree = html.fromstring(response.content.decode().replace("\r\n", "\n"))

    def all(self, selector):
        return [" ".join(found.text_content().split()) for found in self.tree.cssselect(selector)]

    @property
    def text(self):
        return self.all("main")[0]

    def form(self, changes=None):
        """What a browser would send for the page's form, but for the changes. None unticks a box."""
        form, values = self.tree.cssselect("main form")[0], {}
        for template in form.cssselect("template"):
            template.drop_tree()
        for name, value in form.form_values():
            values.setdefault(name, []).append(value)
        values |= {area.name: area.value.removeprefix("\n") for area in form.cssselect("textarea:not([disabled])")}
        return {name: value for name, value in (values | (changes or {})).items() if value is not None}

    def link(self, text):
        return next(each.get("href") for each in self.tree.cssselect("a[href]") if each.text_content().strip() == text)
