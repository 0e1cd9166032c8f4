"""Runs the example of a page of the manual, as a reader would."""

import re
import subprocess
import sys

from tests.support import ROOT


def run_example(page, cpf):
    """Under "Example", a block after "`NAME`:" is a file, `sh` blocks are typed, and `text` is their output."""
    section = (ROOT / "docs" / page).read_text().partition("\n## Example\n")[2].partition("\n## ")[0]
    server, script, expected = cpf.serve(), [], []
    for name, language, block in re.findall(r"(?ms)(?:`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", section):
        if language == "sh":
            script.append(block.replace("http://127.0.0.1:8000", server.origin))
        elif language == "text":
            expected.append(block)
        else:
            (cpf.folder / name).write_text(block)
    environment = cpf.environment | {"PATH": f"{sys.prefix}/bin:{cpf.environment['PATH']}", "no_proxy": "127.0.0.1"}
    command = ["bash", "-eo", "pipefail", "-c", "".join(script)]
    done = subprocess.run(command, cwd=cpf.folder, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert expected
    for block in expected:
        pattern = ".*?".join(map(re.escape, block.strip().split("…")))
        assert re.search(pattern, done.stdout), done.stdout
