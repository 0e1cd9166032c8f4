from pipelines.triggers.analysis.runner import AnalysisRunner  # noqa
from pipelines.triggers.flows.runner import FlowRunner  # noqa
from pipelines.triggers.states.runner import DomainRunner  # noqa
