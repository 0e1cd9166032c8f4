"""Django finds this package. It registers the models of `pipelines`, those of its triggers too."""

from pipelines.admin import libraries, pipelines, projects, webhooks
from pipelines.triggers.analyses import admin as analyses
from pipelines.triggers.domains import admin as domains
from pipelines.triggers.flows import admin as flows

__all__ = ["analyses", "domains", "flows", "libraries", "pipelines", "projects", "webhooks"]
