"""Settings for the REST API, logins and e-mail."""

import os
from datetime import timedelta

API_APPS = ["rest_framework", "drf_spectacular", "drf_spectacular_sidecar", "axes", "projects.accounts"]
API_MIDDLEWARE = ["axes.middleware.AxesMiddleware"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "projects.accounts.authentication.BearerToken",
        "projects.accounts.authentication.BasicToken",
        "rest_framework.authentication.SessionAuthentication",  # For the API's browser, and links in the console.
    ],
    "DEFAULT_PERMISSION_CLASSES": ["projects.base.api.permissions.HasRole"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PARSER_CLASSES": ["projects.base.api.protocol.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["projects.base.api.protocol.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "projects.base.api.protocol.JsonNegotiation",
    "DEFAULT_PAGINATION_CLASS": "projects.base.api.protocol.Paging",
    "DEFAULT_METADATA_CLASS": "projects.base.api.protocol.BodyMetadata",
    "DEFAULT_SCHEMA_CLASS": "projects.base.api.openapi.RouteSchema",
    "EXCEPTION_HANDLER": "projects.base.api.errors.exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "CPF",
    "DESCRIPTION": "Projects are named by slug and pipelines by name. Lists are paged: follow `next` until it is null.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay with their fields, and need no names of their own.
}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that a stranger cannot lock a user out, nor one user everybody behind a proxy.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "projects.accounts.lockout.locked_out"
AXES_SENSITIVE_PARAMETERS = ["username"]  # The log keeps the address. A name may be a password in the wrong box.
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False

CPF_URL = os.environ.get("CPF_URL", "").rstrip("/")  # The console's public address, for links in e-mail.
EMAIL_HOST = os.environ.get("CPF_EMAIL_HOST", "")
EMAIL_HOST_USER = os.environ.get("CPF_EMAIL_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("CPF_EMAIL_PASSWORD", "")
DEFAULT_FROM_EMAIL = os.environ.get("CPF_EMAIL_FROM", "cpf@localhost")
_EMAIL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
if (_security := os.environ.get("CPF_EMAIL_SECURITY", "starttls").lower()) not in _EMAIL_PORTS:
    raise SystemExit(f"CPF_EMAIL_SECURITY is one of {', '.join(_EMAIL_PORTS)}.")
EMAIL_USE_TLS, EMAIL_USE_SSL = _security == "starttls", _security == "tls"
EMAIL_PORT = int(os.environ.get("CPF_EMAIL_PORT", _EMAIL_PORTS[_security]))
EMAIL_TIMEOUT = 20
