"""The console's look and navigation."""

from typing import Any

from projects.roles import Role

# Lightness and chroma of each weight of the one accent colour.
ACCENT = {
    50: "97% .014", 100: "93.5% .032", 200: "88% .06", 300: "80.5% .1", 400: "71% .15", 500: "62% .19",
    600: "53% .2", 700: "47% .19", 800: "41% .16", 900: "36% .12", 950: "27% .09",
}  # fmt: skip

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "CPF",
    "SITE_HEADER": "CPF",
    "SITE_URL": None,
    "SHOW_HISTORY": False,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
    "STYLES": ["/static/console/console.css"],
    "SCRIPTS": ["/static/console/console.js"],
    "COLORS": {"primary": {str(weight): f"oklch({shade} 262)" for weight, shade in ACCENT.items()}},
    # Under each heading: a title, a Material Symbol, a URL's name, and the role that sees it.
    "NAVIGATION": {
        "": [
            ("Home", "home", "home", Role.VIEWER),
            ("Projects", "folder", "projects", Role.VIEWER),
            ("Pipelines", "account_tree", "pipelines", Role.VIEWER),
            ("Schedules", "schedule", "schedules", Role.VIEWER),
            ("Tasks", "extension", "tasks", Role.VIEWER),
            ("Jobs", "history", "jobs", Role.VIEWER),
            ("Migrations", "move_up", "migrations", Role.VIEWER),
        ],
        "Triggered work": [
            ("Domains", "workspaces", "domains", Role.VIEWER),
            ("Analyses", "science", "analyses", Role.VIEWER),
            ("Flows", "sync_alt", "flows", Role.VIEWER),
        ],
        "Administration": [
            ("Users", "group", "users", Role.SUPERUSER),
            ("API tokens", "key", "tokens", Role.VIEWER),
            ("Admin", "table", "admin:index", Role.VIEWER),
        ],
    },
}
