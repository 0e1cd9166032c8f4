from django.apps import AppConfig
from django.db.models.signals import post_save, pre_delete, pre_save


class AccountsConfig(AppConfig):
    """Users' tokens and pages. It is an app of its own because workers run without `django.contrib.auth`."""

    name = "projects.accounts"
    label = "api"  # Databases know its table and its migrations by this label.
    verbose_name = "Accounts"

    def ready(self) -> None:
        from projects.accounts.lockout import lift_with_new_password
        from projects.accounts.members import keep_limits
        from projects.accounts.sessions import end_sessions_with_activity

        pre_save.connect(end_sessions_with_activity, sender="auth.User")
        post_save.connect(lift_with_new_password, sender="auth.User")
        pre_save.connect(keep_limits, sender="api.Member")
        pre_delete.connect(keep_limits, sender="api.Member")
        pre_delete.connect(keep_limits, sender="api.Token")
