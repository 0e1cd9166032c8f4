"""Every benchmark in turn, on SQLite and then on PostgreSQL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
names = [path.stem for path in modules if "def main(" in path.read_text() and not path.stem.endswith("_peer")]
databases = [["env", "DATABASE_URL="]]
if os.environ.get("DATABASE_URL"):
    databases.append([])
elif shutil.which("pg_virtualenv"):
    databases.append(["pg_virtualenv", "-t", "-o", "fsync=on", "env", "DATABASE_URL=postgresql:///postgres"])
else:
    print("PostgreSQL is left out: set DATABASE_URL, or install pg_virtualenv.")

failed = []
for name in names:
    print(f"\n## {name}\n\n| What | Database | Measured | Beside |\n|---|---|---|---|", flush=True)
    for prefix in databases:
        if subprocess.run([*prefix, sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]).returncode:
            failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
