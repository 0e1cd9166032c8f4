TASKS = {
    "has-media-type": "conditions.HasMediaType",
    "has-metadata": "conditions.HasMetadata",
    "has-element": "conditions.HasElement",
    "has-text": "conditions.HasText",
    "has-size": "conditions.HasSize",
    "route-by-metadata": "routers.RouteByMetadata",
}
