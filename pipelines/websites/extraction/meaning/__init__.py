"""Saying in plain markup what a page says by its styles, scripts and data attributes, before those are stripped."""
