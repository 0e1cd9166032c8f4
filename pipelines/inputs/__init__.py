"""The files, folders, documents and databases that steps open."""
