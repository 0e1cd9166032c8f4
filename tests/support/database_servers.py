"""Real PostgreSQL and MariaDB servers on loopback, each with an empty database and a user with a password."""

import getpass
import subprocess
from contextlib import contextmanager

from tests.support import eventually, free_port
from tests.support.web_servers import listens

PASSWORD = "p@ss:wörd/%41"


@contextmanager
def postgresql(program, folder):
    """Gives the database's address. The server lasts until its standard input is closed."""
    setup = f"""psql -qc "CREATE USER cms PASSWORD '{PASSWORD}'" -c "CREATE DATABASE cms OWNER cms" """
    script = f'{setup} && echo "port $PGPORT" && cat'
    command = [program("pg_virtualenv"), "-t", "-i", "--encoding=UTF8", "-o", "fsync=off", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder) as server:
        port = next(line.split()[1] for line in server.stdout if line.startswith("port "))
        try:
            yield f"postgresql://cms@127.0.0.1:{port}/cms"
        finally:
            server.communicate()


@contextmanager
def mariadb(program, folder):
    """Gives the database's address. Its own character set is Latin-1, as an old CMS's often is."""
    port, setup = free_port(), folder / "setup.sql"
    setup.write_text(
        "CREATE DATABASE cms CHARACTER SET latin1;\nSET NAMES utf8mb4;\n"
        f"GRANT ALL ON cms.* TO cms@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n",
        "utf-8",
    )
    common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}", "--innodb-log-file-size=8M"]
    subprocess.run([program("mariadb-install-db"), *common, "--skip-test-db"], check=True, capture_output=True)
    place = ["--bind-address=127.0.0.1", f"--port={port}", "--socket=socket", "--skip-name-resolve"]
    with subprocess.Popen([program("mariadbd"), *common, *place, f"--init-file={setup}"]) as server:
        try:
            eventually(lambda: listens(port) or server.poll() is not None, 60)
            yield f"mariadb://cms@127.0.0.1:{port}/cms"
        finally:
            server.terminate()
