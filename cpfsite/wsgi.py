"""The console and the API for any WSGI server, such as `gunicorn cpfsite.wsgi`."""

import django
from django.db import connections

from cpfsite.auto_migrate import ensure_schema
from cpfsite.settings import choose_settings

choose_settings(web=True)
django.setup(set_prefix=False)
ensure_schema()
connections.close_all()  # The server may fork next.

from cpfsite.handler import Handler  # noqa: E402

application = Handler()
