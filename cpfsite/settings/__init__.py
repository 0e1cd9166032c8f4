"""`engine` has the settings of workers and most commands, and `console` adds those of the pages and the API."""

import os

ENGINE, CONSOLE = "cpfsite.settings.engine", "cpfsite.settings.console"


def choose_settings(*, web: bool) -> None:
    """Set DJANGO_SETTINGS_MODULE to the lightest of our modules that will do, unless it names the user's own.

    One of ours may have been inherited from a parent process with other needs.
    """
    if os.environ.get("DJANGO_SETTINGS_MODULE", "") in ("", ENGINE, CONSOLE):
        os.environ["DJANGO_SETTINGS_MODULE"] = CONSOLE if web else ENGINE
