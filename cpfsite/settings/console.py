"""Settings for the console and the API, on top of the engine's."""

import os
import warnings
from pathlib import Path

from cpfsite.settings.api import *  # noqa: F403
from cpfsite.settings.api import API_APPS, API_MIDDLEWARE
from cpfsite.settings.engine import *  # noqa: F403
from cpfsite.settings.engine import CPF_HOME, CPF_MAX_DOCUMENT_BYTES, INSTALLED_APPS, listed, switched_on
from cpfsite.settings.theme import UNFOLD  # noqa: F401

PACKAGE = Path(__file__).resolve().parent.parent

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "projects.base.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django_ace",
    *API_APPS,
    *INSTALLED_APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *API_MIDDLEWARE,
]
ROOT_URLCONF = "cpfsite.urls"
WSGI_APPLICATION = "cpfsite.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the checkout's top-level folder inside this package.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Static files are served from the packages, so collecting them is optional.
STATIC_ROOT = os.environ.get("CPF_STATIC_ROOT") or CPF_HOME / "static"
warnings.filterwarnings("ignore", "No directory at", UserWarning)  # WhiteNoise's, until they have been collected.
LOGIN_URL = "/admin/login/"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

ALLOWED_HOSTS = listed("CPF_ALLOWED_HOSTS") or ["localhost", "127.0.0.1", "[::1]"]
DATA_UPLOAD_MAX_MEMORY_SIZE = CPF_MAX_DOCUMENT_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
CPF_WEB_SERVER: dict[str, object] = {
    "threads": 16,
    "ident": "CPF",
    "max_request_body_size": CPF_MAX_DOCUMENT_BYTES + 2**20,
    "max_request_header_size": 2**20,  # A flow call lists its identifiers in the URL.
    "asyncore_use_poll": True,
}

if switched_on("CPF_HTTPS"):
    # A reverse proxy on this machine ends TLS. Only it is believed about the scheme and the client's address.
    CPF_WEB_SERVER |= {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": {"x-forwarded-proto", "x-forwarded-for"}}
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]  # Subdomains are not ours to bind to HTTPS.
