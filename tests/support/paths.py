"""Files of the checkout that tests read."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE_TASKS = ROOT / "tests" / "support" / "samples" / "sample_tasks.py"
