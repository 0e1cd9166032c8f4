"""What pages show of a crawl's progress, and of a migration's."""

from django import template

from pipelines.websites.crawler.growth import growth_warning
from pipelines.websites.steps import Progress
from projects.models import Project

register = template.Library()
register.filter(growth_warning)


@register.simple_tag
def progress_of(project: Project, here: str) -> Progress:
    return Progress(project, here)
