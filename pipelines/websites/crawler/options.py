"""The options of `web-selector`."""

from __future__ import annotations

import re
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from pipelines.http.messages import HEADER
from pipelines.sdk import AddressField, ListField, PathField, PatternField, ResourceField, SecretField
from projects.credentials import has_password, names_a_credential


def _not_a_credential(header: str) -> None:
    if names_a_credential(header.partition(":")[0]) or has_password(header):
        raise forms.ValidationError("This header is a credential: save it as a secret, and use secret_headers.")


def _not_a_password(field: str) -> None:
    if re.search(r"(?i)passw|secret", field.partition("=")[0]):
        raise forms.ValidationError("This field is a password: save it as a secret, and use the option password.")


class CrawlOptions(forms.Form):
    start_url = AddressField(help_text="Where to begin. The crawl takes the pages under this address's folder.")
    url_list = ResourceField(required=False, help_text="A resource that lists more addresses to take, one per line.")
    url_file = PathField("imports", required=False, help_text="The same as url_list, from a file.")
    sitemaps = forms.BooleanField(initial=True, help_text="Also take the pages that the site's sitemaps list.")
    read_cms = forms.BooleanField(
        label="Read CMS", initial=True, help_text="In a migration, ask WordPress, MediaWiki or DokuWiki what it has."
    )
    wordpress_export = ResourceField(
        label="WordPress export",
        required=False,
        help_text="A resource with the site's export file, to make pages from.",
    )
    wordpress_export_file = PathField(
        "imports", label="WordPress export file", required=False, help_text="The same as wordpress_export, from a file."
    )
    wordpress_uploads = PathField(
        "imports",
        label="WordPress uploads",
        required=False,
        help_text="A copy of wp-content/uploads, to take files from.",
    )

    include = ListField(
        PatternField(), help_text="Take the pages whose URL matches one of these, instead of those under the folder."
    )
    exclude = ListField(PatternField(), help_text="Leave out every page and file whose URL matches one of these.")
    max_pages = forms.IntegerField(
        required=False, min_value=1, help_text="Take at most this many pages. Their images and files are not counted."
    )
    max_depth = forms.IntegerField(
        required=False, min_value=0, help_text="Follow at most this many links from the start, and read no sitemap."
    )
    aliases = ListField(AddressField(), help_text="Other addresses of the same site, such as https://old.example.org/.")
    asset_hosts = ListField(
        AddressField(), help_text="Other hosts to take images, styles and files from, such as https://cdn.example.org/."
    )
    other_hosts = forms.ChoiceField(
        initial="auto",
        choices=[("auto", "If the site is public"), ("always", "Always"), ("never", "Never")],
        help_text="Whether embedded pictures and files (in a migration) and scripts may come from any public host.",
    )
    ignore_parameters = ListField(
        help_text="Query parameters to drop, besides session ids and tracking parameters. A name may hold *."
    )
    keep_parameters = ListField(help_text="Query parameters to keep, although they look like session ids or tracking.")
    detect_traps = forms.BooleanField(
        initial=True, help_text="Leave out endless calendars, repeating paths, and views such as edit or print."
    )
    detect_soft_404 = forms.BooleanField(
        initial=True, help_text='Learn the site\'s "not found" page from two made-up addresses, and fail its copies.'
    )
    conditional = forms.BooleanField(
        initial=True, help_text="Ask whether a stored document has changed, and reuse its source if it has not."
    )
    mark_gone = forms.BooleanField(
        initial=True, help_text="Set gone in the metadata of stored documents that the site says it no longer has."
    )

    scripts = forms.ChoiceField(
        initial="never",
        choices=[("never", "Never"), ("auto", "Where they add content"), ("always", "On every page")],
        help_text="Whether to run pages' scripts in Chromium, and take the pages as they are drawn.",
    )
    read_only_posts = ListField(
        PatternField(), help_text="URLs to which scripts may POST, since that only reads. GraphQL queries always may."
    )

    concurrency = forms.IntegerField(
        initial=4, min_value=1, max_value=256, help_text="Requests in flight at once, for the whole job."
    )
    delay = forms.FloatField(
        initial=0, min_value=0, max_value=3600, help_text="Seconds between the starts of requests, for the whole job."
    )
    robots = forms.ChoiceField(
        initial="obey",
        choices=[("obey", "Obey"), ("ignore-delay", "Obey, but ignore its crawl delay"), ("ignore", "Ignore")],
        help_text="What to do about robots.txt. Override it only for a site of your own.",
    )
    user_agent = forms.CharField(
        required=False,
        validators=[RegexValidator(r"^[ -~]*\Z", "Use plain ASCII on one line.")],
        help_text="How the crawler names itself, if not as CPF.",
    )
    retries = forms.IntegerField(
        initial=3, min_value=0, max_value=20, help_text="How often to ask again after a fault that may pass."
    )
    timeout = forms.FloatField(
        initial=30, min_value=1, max_value=3600, help_text="Seconds to wait for a server that sends little or nothing."
    )
    max_megabytes = forms.FloatField(
        required=False, min_value=0.001, help_text="The largest body to accept, if less than the installation's limits."
    )
    ca_file = ResourceField(required=False, help_text="A resource with a private authority's certificate, as PEM.")
    proxy = AddressField(
        schemes=("socks5", "socks5h", "https", "http"),
        required=False,
        help_text="A proxy's address and port. Without one, http_proxy, https_proxy and no_proxy apply.",
    )

    username = forms.CharField(required=False, help_text="For the login form or, with no login_url, for Basic login.")
    password = SecretField(required=False, help_text="The user's password.")
    login_url = AddressField(required=False, help_text="The page with the login form.")
    login_fields = ListField(
        forms.CharField(validators=[RegexValidator("^[^=]+=", "Write name=value."), _not_a_password]),
        help_text="Further fields of the login form, each as name=value. Hidden fields are sent by themselves.",
    )
    signed_in_text = forms.CharField(
        required=False, help_text="For a site that always shows a login box: text that only a signed-in user sees."
    )
    cookies = SecretField(required=False, help_text="A secret that holds a browser's exported cookies.")
    cookies_file = PathField("imports", required=False, help_text="The same as cookies, from a file.")
    headers = ListField(
        forms.CharField(validators=[RegexValidator(HEADER, "Write Name: value."), _not_a_credential]),
        help_text="Extra request headers for the site, each as Name: value.",
    )
    secret_headers = ListField(SecretField(), help_text="Secrets that each hold a header, as Name: value.")

    def clean(self) -> dict[str, Any] | None:
        given = {name for name in ("username", "password", "login_url") if self.data.get(name)}
        if given and "password" not in given:
            self.add_error("password", f"A password goes with {min(given)}.")
        elif given == {"password"}:
            self.add_error("username", "A password goes with a username or a login_url.")
        return super().clean()
