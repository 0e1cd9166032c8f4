"""What differs between SQLite and PostgreSQL, and bulk SQL for both."""
