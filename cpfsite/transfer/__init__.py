"""A project as one zip file, by which it moves to another installation or database."""
