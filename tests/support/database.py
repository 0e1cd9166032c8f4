"""Emptying the database between tests."""

from django.apps import apps
from django.db import connection, transaction

from cpfsite.apps import create_groups

MADE_BY_MIGRATE = {"auth_permission", "django_content_type"}


def empty_database():
    """Delete what a test has stored.

    Django's `flush` takes many times as long: it makes every model's permissions anew, and on PostgreSQL its
    TRUNCATE rewrites each table's files.
    """
    with transaction.atomic(), connection.cursor() as cursor:
        for table in set(connection.introspection.django_table_names(only_existing=True)) - MADE_BY_MIGRATE:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        create_groups(apps.get_app_config("auth"))
