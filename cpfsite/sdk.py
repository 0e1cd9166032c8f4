"""All that outside code needs: the kinds of task, and the few calls that reach the database."""

import os

# Options are Django forms, which need settings even in a unit test or a script.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cpfsite.settings.engine")

from pipelines.sdk import *  # noqa: F403
