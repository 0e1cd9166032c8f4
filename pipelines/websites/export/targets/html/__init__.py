"""Static HTML, ready for any web server."""

from pipelines.websites.export.targets.html.target import Html

__all__ = ["Html"]
