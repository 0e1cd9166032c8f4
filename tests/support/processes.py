"""Finding the processes that a test has started."""

import subprocess


def living():
    """Each process's parent, by its id."""
    listing = subprocess.run(["ps", "-eo", "pid=,ppid=,stat="], capture_output=True, text=True, check=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, listing.splitlines()) if state[0] != "Z"}


def descendants(pid):
    parents, family = living(), [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family[1:]
