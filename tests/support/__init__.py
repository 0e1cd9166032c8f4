"""Code that tests share. The names that most of them need can be imported from here."""

from pipelines.sdk.building import step
from tests.support.command import Cpf, free_port
from tests.support.jobs import documents, pipeline_xml, work
from tests.support.paths import ROOT, SAMPLE_TASKS
from tests.support.waiting import eventually

__all__ = ["ROOT", "SAMPLE_TASKS", "Cpf", "documents", "eventually", "free_port", "pipeline_xml", "step", "work"]
