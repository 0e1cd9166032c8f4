"""The console's look and navigation."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "CPF"}
