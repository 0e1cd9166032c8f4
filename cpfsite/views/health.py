"""What monitors ask for."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from pipelines.models import Cluster


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        clusters = Cluster.alive()
    except Error:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok", "clusters": len(clusters), "workers": sum(each.workers for each in clusters)})
