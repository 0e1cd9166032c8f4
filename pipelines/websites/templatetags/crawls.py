"""What a job's progress shows of a crawl."""

from django import template

from pipelines.websites.crawler.growth import growth_warning

register = template.Library()
register.filter(growth_warning)
