"""Deciding the fate and the new URL of everything on a site."""
