"""The `cpf` command, in processes of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.paths import ROOT
from tests.support.waiting import eventually


def free_port():
    """A port whose successor is free too, for the demo site."""
    while True:
        with socket.socket() as first, socket.socket() as second, suppress(OSError):
            first.bind(("127.0.0.1", 0))
            second.bind(("127.0.0.1", first.getsockname()[1] + 1))
            return first.getsockname()[1]


class Cpf:
    """The real command, in processes of its own."""

    def __init__(self, folder, **environment):
        self.folder, self.started = Path(folder), []
        self.environment = os.environ | {name: str(value) for name, value in environment.items()}

    def start(self, *args, **popen):
        """In the background. Its output goes to the file at `.log`."""
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output} | popen
            command = [sys.executable, ROOT / "manage.py", *map(str, args)]
            process = subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **streams)
        process.log = log
        self.started.append(process)
        return process

    def __call__(self, *args, status=0):
        """To its end. The result has `stdout` and `stderr`."""
        process = self.start(*args, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = process.communicate(timeout=120)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(args, status, out, err)

    def lines(self, *args, status=0):
        return [json.loads(line) for line in self(*args, status=status).stdout.split("\n") if line]

    def serve(self, *args):
        """Start `cpf serve`, and wait until it listens. The process has `.origin`."""
        port = free_port()
        process = self.start("serve", "--bind", f"127.0.0.1:{port}", *args)
        eventually(lambda: "CPF is at" in process.log.read_text() or process.poll() is not None, 90)
        assert process.poll() is None, process.log.read_text()
        process.origin = f"http://127.0.0.1:{port}"
        return process

    def close(self):
        for process in self.started:
            process.send_signal(signal.SIGTERM)
        for process in self.started:
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
