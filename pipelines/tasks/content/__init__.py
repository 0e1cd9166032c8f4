"""Metadata, page templates and content extraction."""

TASKS = {
    "extract-metadata": "metadata.ExtractMetadata",
    "learn-templates": "tasks.LearnTemplates",
    "feature-extract": "tasks.FeatureExtract",
    "classify": "tasks.Classify",
    "extract-content": "tasks.ExtractContent",
}
