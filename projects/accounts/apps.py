from django.apps import AppConfig


class AccountsConfig(AppConfig):
    """Users' tokens and pages. It is an app of its own because workers run without `django.contrib.auth`."""

    name = "projects.accounts"
    label = "api"  # Databases know its table and its migrations by this label.
    verbose_name = "Accounts"
