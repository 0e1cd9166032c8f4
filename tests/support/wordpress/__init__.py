"""Real WordPress sites on loopback, from Debian's packages, with one MariaDB between them."""

import getpass
import json
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.command import free_port
from tests.support.waiting import eventually
from tests.support.web_servers import listens

HERE = Path(__file__).parent
PACKAGE = Path("/usr/share/wordpress")
THEME = "twentytwentyone"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class WordPress:
    """`php` runs code inside the site, as its administrator, and returns what the code returns."""

    def __init__(self, folder, socket):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.environment = os.environ | {"SITE_FOLDER": str(folder), "SITE_URL": self.url[:-1], "SITE_DB": str(socket)}
        content = folder / "wp-content"
        (content / "mu-plugins").mkdir(parents=True)
        (content / "mu-plugins/tests.php").symlink_to(HERE / "plugin.php")
        (content / "themes").symlink_to(PACKAGE / "wp-content/themes")
        (folder / "wp-config.php").symlink_to(HERE / "config.php")
        for path in PACKAGE.iterdir():
            if not (folder / path.name).exists():
                (folder / path.name).symlink_to(path)

    def php(self, code, **environment):
        ran = subprocess.run(
            ["php", HERE / "run.php"], input=code, env=self.environment | environment, text=True, capture_output=True
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return json.loads(ran.stdout)

    def install(self, name, permalinks):
        code = f"""
            wp_install('{name}', 'admin', 'admin@example.invalid', true, '', wp_generate_password());
            foreach ([1, 2, 3] as $sample) wp_delete_post($sample, true);
            switch_theme('{THEME}');
            return WP_Application_Passwords::create_new_application_password(1, ['name' => 'tests'])[0];"""
        self.password = self.php(code, INSTALLING="1")
        self.set_permalinks(permalinks)

    def set_permalinks(self, structure):
        self.php(f"update_option('permalink_structure', '{structure}'); delete_option('rewrite_rules');")

    def fill(self):
        self.php((HERE / "parish.php").read_text().removeprefix("<?php"))

    def requests(self):
        """Return the requests since the last call, each as a method and a path."""
        log = self.folder / "requests.log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.write_text("")
        return lines


@contextmanager
def _running(command, **arguments):
    process = subprocess.Popen(command, start_new_session=True, **QUIET, **arguments)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def wordpress_host(program):
    """Give a function that installs and serves another site. `program` is the fixture that finds programs."""
    php, server = program("php"), program("mariadbd")
    if not (PACKAGE / "wp-content/themes" / THEME).exists():
        program(f"wordpress-theme-{THEME}")  # It is no program, so this skips the test, or fails it in CI.
    with TemporaryDirectory() as run, ExitStack() as running:
        socket, numbers = Path(run, "db.sock"), count(1)
        data = ["--no-defaults", f"--datadir={run}/db", f"--user={getpass.getuser()}", "--innodb-log-file-size=4M"]
        subprocess.run([program("mariadb-install-db"), *data, "--skip-test-db"], check=True, **QUIET)
        unguarded = ["--skip-networking", "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0"]
        running.enter_context(_running([server, *data, f"--socket={socket}", *unguarded]))
        eventually(socket.exists)

        def new_site(name, permalinks):
            site = WordPress(Path(run, f"site{next(numbers)}"), socket)
            create = f"CREATE DATABASE {site.folder.name}"
            subprocess.run([program("mariadb"), "--no-defaults", "-S", socket, "-e", create], check=True)
            site.install(name, permalinks)
            serve = [php, "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{site.port}", "-t", site.folder]
            running.enter_context(_running([*serve, HERE / "router.php"], env=site.environment))
            eventually(lambda: listens(site.port))
            return site

        yield new_site
