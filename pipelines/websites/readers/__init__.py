"""Readers: what a known CMS can say about its site, beyond what its pages show.

To add one, subclass `base.Reader` in a module of its own, and list it in `reading.READERS`.
"""
