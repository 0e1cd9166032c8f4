"""What `serve --demo` sets up."""

from django.db import transaction

from cpfsite.demo import triggers
from cpfsite.demo.site import application
from cpfsite.demo.triggers import DEMO
from pipelines.formats.pipeline_file import parse
from pipelines.models import Pipeline
from pipelines.revisions import attach, save_pipeline
from pipelines.stock import stock_pipelines
from projects.models import Project
from projects.resources import set_properties

__all__ = ["application", "install"]

NAME = "Demo"


@transaction.atomic
def install(origin: str) -> None:
    """Make the demo's projects and pipelines, once. Later starts only follow the site to another port."""
    if project := Project.objects.filter(name=NAME).first():
        if project.properties.get("start_url", "").startswith("http://127.0.0.1:"):
            set_properties(project, {"start_url": f"{origin}/"})
        return
    description = "The site of a canal trust, some fifty pages in the style of 2003, served on this machine."
    project = Project.objects.create(name=NAME, description=description, properties={"start_url": f"{origin}/"})
    stock = stock_pipelines()
    for stem in ("crawl", "contacts-and-terms"):
        name = parse(stock[stem]).name
        pipeline = Pipeline.objects.filter(name=name).first() or save_pipeline(stock[stem], DEMO).pipeline
        attach(project, pipeline, DEMO)
    triggers.install(project)
