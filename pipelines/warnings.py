"""What to tell whoever saves a task pipeline."""

from ipaddress import ip_address

from django.conf import settings

from pipelines.catalogue import Catalogue
from pipelines.grants import Grants, demo_hosts
from pipelines.models import Revision
from pipelines.revisions import problems_of
from pipelines.sdk.context import Reach

# Names that no public host has. Saving looks up no name, so another name for a private address gets no warning.
_PRIVATE_NAMES = (".local", ".internal", ".intranet", ".lan", ".corp", ".home", ".home.arpa")


def warnings_of(revision: Revision) -> list[str]:
    return [*map(str, problems_of(revision.definition)), *unreachable_hosts(revision)]


def unreachable_hosts(revision: Revision) -> list[str]:
    """Return a warning for each private host that a task pipeline's steps name, and that it has not been granted."""
    reach = Reach(demo_hosts(), settings.CPF_ALLOWED_NETWORKS)
    return [
        f"Its jobs will not reach {endpoint}, which is private. A superuser can open it in the builder."
        for endpoint in ungranted_hosts(revision)
        if endpoint not in reach.hosts and _is_closed(endpoint, reach)
    ]


def ungranted_hosts(*revisions: Revision) -> list[str]:
    """Return the hosts that these task pipelines name and have not been granted, since no superuser wrote them."""
    tasks = Catalogue.current()
    named = ((each, Grants.named_in(each.definition.steps, tasks).hosts) for each in revisions)
    return sorted({host for each, hosts in named for host in hosts if host not in Grants(**each.grants).hosts})


def _is_closed(endpoint: str, reach: Reach) -> bool:
    host, _, port = endpoint.rpartition(":")
    try:
        address = ip_address("127.0.0.1" if f".{host}".endswith(".localhost") else host)
    except ValueError:
        return not reach.networks and ("." not in host or host.endswith(_PRIVATE_NAMES))
    return not reach.allows(host, int(port), str(address))
