from typing import Any

from django import template

from projects.base.admin_site import permissions
from projects.roles import access_of

register = template.Library()


@register.simple_tag(takes_context=True)
def may_in(context: Any, project_id: int) -> dict[str, Any]:
    """Return `may` for one project, on a page that shows several."""
    return permissions(access_of(context["request"].user).role_in([project_id]))
