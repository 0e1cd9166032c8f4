"""Office files, PDF, mail and archives as HTML. Each format has a module, which is imported when a file needs it."""
