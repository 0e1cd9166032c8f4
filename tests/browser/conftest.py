"""Chromium on the console. A test fails if its page logs an error, or asks another host for anything."""

from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(program, django_db_setup):
    """It lasts for one module, since Playwright keeps an event loop running that other tests must not meet."""
    chromium = program("chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        connections.close_all()  # Django keeps separate ones while a loop runs.


@pytest.fixture
def open_page(browser, live_server, transactional_db):
    """A page that is logged in as the user, if one is given. Its `problems` must be empty when the test ends."""
    pages = []

    def open_page(user=None, origin=live_server.url, **context_options):
        context = browser.new_context(base_url=origin, **context_options)
        if user:
            client = Client()
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": origin}])
        page = context.new_page()
        page.problems = problems = []

        def refuse(route):
            problems.append(f"A request to {route.request.url}")
            route.abort()

        context.route(lambda url: urlsplit(url).netloc != urlsplit(origin).netloc, refuse)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        pages.append(page)
        return page

    yield open_page
    problems = [problem for page in pages for problem in page.problems]
    for page in pages:
        page.context.close()
    assert not problems


@pytest.fixture
def page(open_page, user_in):
    """A superuser's page. `page.goto("/")` opens the console."""
    return open_page(user_in("superuser"))
