"""A WXR file for WordPress's importer, and the media that it downloads."""
