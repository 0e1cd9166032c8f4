"""Settings for workers and most commands. They leave out the web apps, which would double the time to start."""

import os
from collections.abc import Callable
from ipaddress import ip_network
from typing import Any
from zoneinfo import ZoneInfo

from cpfsite.home import prepare_home, secret_key


def listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def switched_on(name: str) -> bool:
    return os.environ.get(name, "").lower() in ("1", "on", "true", "yes")


def parsed(name: str, read: Callable[[str], Any], default: str = "") -> Any:
    """Read a variable of the environment, or exit. The message leaves out the value, which may hold a password."""
    try:
        return read(os.environ.get(name) or default)
    except (ValueError, LookupError, OSError):
        raise SystemExit(
            f"The setting {name} cannot be read. It should look like {EXAMPLES.get(name, default)}"
        ) from None


EXAMPLES = {
    "CPF_ALLOWED_NETWORKS": "10.1.0.0/16,192.168.0.7",
    "CPF_TIME_ZONE": "Europe/London",
    "DATABASE_URL": "postgresql://USER:PASSWORD@HOST/NAME",
}

CPF_HOME = prepare_home()
CPF_ALLOWED_NETWORKS = parsed(
    "CPF_ALLOWED_NETWORKS", lambda _: [str(ip_network(each, strict=False)) for each in listed("CPF_ALLOWED_NETWORKS")]
)
CPF_SCRIPTED_TASKS = switched_on("CPF_SCRIPTED_TASKS")
CPF_REGION = os.environ.get("CPF_REGION", "uk").lower()  # A top-level domain, which hints at old files' encodings.
CPF_WORKERS = max(2, os.cpu_count() or 2)
CPF_MAX_DOCUMENT_BYTES = parsed("CPF_MAX_DOCUMENT_MB", int, "64") * 2**20
CPF_MAX_FILE_BYTES = parsed("CPF_MAX_FILE_MB", int, "2048") * 2**20
CPF_MAX_WORKER_BYTES = parsed("CPF_MAX_WORKER_MB", int, "2048") * 2**20
CPF_MAX_ITEMS = parsed("CPF_MAX_ITEMS", int, "10000000")
CPF_CHROMIUM = parsed("CPF_CHROMIUM", str, "")
CPF_ITEM_SECONDS = parsed("CPF_ITEM_SECONDS", float, "300")
CPF_LEASE_SECONDS = parsed("CPF_LEASE_SECONDS", float, "20")
CPF_RETENTION_DAYS = parsed("CPF_RETENTION_DAYS", float, "30")
CPF_TASK_PACKAGES = [
    "pipelines.tasks.core",
    "pipelines.websites.tasks",
    *(
        f"pipelines.tasks.{subject}"
        for subject in ("sources", "markup", "conversion", "metadata", "routing", "text", "flows", "export")
    ),
    "schedules.tasks",
]

SECRET_KEY = os.environ.get("CPF_SECRET_KEY") or secret_key(CPF_HOME)
DEBUG = switched_on("CPF_DEBUG")
USE_I18N = False
TIME_ZONE = parsed("CPF_TIME_ZONE", ZoneInfo, "UTC").key
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = ["cpfsite", "schedules", "logs", "pipelines.websites", "pipelines", "projects", "django_q"]

database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": CPF_HOME / "cpf.sqlite3"}
if os.environ.get("DATABASE_URL"):
    import dj_database_url

    database = parsed("DATABASE_URL", dj_database_url.parse)
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        "timeout": 30,
        "transaction_mode": "IMMEDIATE",  # A deferred transaction fails at once, rather than wait, when it must write.
        "init_command": "PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=8000; PRAGMA cache_size=-8000",
    }
else:
    database["OPTIONS"] = {
        "connect_timeout": 10,
        # A paused or cut-off process must not keep a project's row locked.
        # Compiling a query takes longer than any of ours saves by it.
        "options": "-c idle_in_transaction_session_timeout=25s -c jit=off",
        **database.get("OPTIONS", {}),
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

Q_CLUSTER = {
    "name": "cpf",
    "orm": "default",
    "broker_class": "pipelines.engine.cluster.WorkBroker",
    "workers": CPF_WORKERS,
    "queue_limit": 1,
    "poll": 0.03,
    "guard_cycle": 0.25,
    "save_limit": -1,
    "ack_failures": True,
    "scheduler": False,
    "daemonize_workers": False,
    "recycle": 5000,
    # Leases hold the real deadlines. A time limit here only makes the sentinel tell busy workers from idle ones.
    "timeout": 30 * 86400,
    "retry": 31 * 86400,
}

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain"},
        "job": {"class": "logs.handler.JobLogHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "cpf.job": {"handlers": ["job"], "propagate": False},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
