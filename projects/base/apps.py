from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    """Django's admin, with the console's site as `admin.site`."""

    default_site = "projects.base.admin_site.ConsoleSite"
