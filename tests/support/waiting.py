"""Waiting for what another thread or process does."""

import time


def eventually(probe, seconds=30):
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return answer
