"""Settings for the REST API, logins and e-mail."""

API_APPS: list[str] = []
API_MIDDLEWARE: list[str] = []
