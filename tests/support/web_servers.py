"""Real nginx and Apache on loopback, serving a folder with an export's redirects."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

APACHE_MODULES = Path("/usr/lib/apache2/modules")
NGINX = """
daemon off; master_process off; pid {run}/pid; error_log stderr;
events {{}}
http {{
  access_log off; types {{ text/html html; }}
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root {run}/root; include {run}/redirects/nginx.conf; }}
}}
"""
APACHE = (
    "".join(
        f"LoadModule {name}_module {APACHE_MODULES}/mod_{name}.so\n"
        for name in ("mpm_prefork", "authz_core", "dir", "rewrite")
    )
    + """
ServerName localhost
Listen 127.0.0.1:{port}
PidFile {run}/pid
ErrorLog /dev/stderr
User nobody
Group nogroup
DocumentRoot {run}/root
Include {run}/redirects/apache.conf
"""
)


@contextmanager
def deployed(program, root, redirects):
    """Gives the origin at which the program, `nginx` or `apache2`, serves a copy of the root."""
    server = Path(program).name
    with TemporaryDirectory() as run, socket.socket() as probe:
        Path(run).chmod(0o755)
        shutil.copytree(root, f"{run}/root")
        shutil.copytree(redirects, f"{run}/redirects")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(run, "conf").write_text((NGINX if server == "nginx" else APACHE).format(run=run, port=port))
        arguments = ["-p", run, "-e", "stderr", "-c"] if server == "nginx" else ["-d", run, "-DFOREGROUND", "-f"]
        process = subprocess.Popen([program, *arguments, f"{run}/conf"], start_new_session=True)
        try:
            while not listens(port):
                assert process.poll() is None, f"{server} refused its configuration"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
