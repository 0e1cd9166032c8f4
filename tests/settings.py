"""The console's settings, in a scratch data folder. Set DATABASE_URL to test on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["CPF_HOME"] = tempfile.mkdtemp(prefix="cpf-test-")
atexit.register(shutil.rmtree, os.environ["CPF_HOME"], ignore_errors=True)

from cpfsite.settings.console import *  # noqa: E402, F403
from cpfsite.settings.console import CPF_HOME, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and real workers can open it too.
    DATABASES["default"]["TEST"] = {"NAME": str(CPF_HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
WHITENOISE_AUTOREFRESH = True  # Otherwise each test's client starts by listing every static file.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
