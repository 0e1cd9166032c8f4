"""Real sites, unpacked from Debian's documentation packages, and nginx to serve any folder on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("cpf-benchmarks")
SITES = {
    "apache2-doc": "usr/share/doc/apache2-doc/manual",
    "postgresql-doc-15": "usr/share/doc/postgresql-doc-15/html",
    "libreoffice-dev-doc": "usr/share/doc/libreoffice/sdk",
    "gimp-help-de": "usr/share/gimp/2.0/help/de",
    "gimp-help-en": "usr/share/gimp/2.0/help/en",
}
NGINX = """
daemon off; master_process off; pid pid; error_log stderr crit;
events {{}}
http {{
  include /etc/nginx/mime.types; default_type application/octet-stream; access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root "{folder}"; sendfile on; keepalive_requests 1000000; {delay} }}
}}
"""
# nginx only knows how to wait before it asks for a password. The file is then given in the place of that question.
DELAY = """
auth_basic late; auth_basic_user_file /dev/null; auth_delay {milliseconds}ms; error_page 401 = @late;
location @late {{ auth_basic off; }}
"""


def unpack(package):
    """Return the folder of a site in `SITES`, or else the package's whole tree. It is downloaded once."""
    if not (tree := CACHE / package).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), "tree"], cwd=scratch, check=True)
            Path(scratch, "tree").rename(tree)
    return tree / SITES.get(package, "")


@contextmanager
def serve(folder, latency_ms=0):
    """Serve a folder, and yield the URL of its root."""
    from tests.support import eventually, free_port  # It needs Django to have been set up.

    port = free_port()
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory() as scratch:
        delay = DELAY.format(milliseconds=latency_ms) if latency_ms else ""
        Path(scratch, "nginx.conf").write_text(NGINX.format(port=port, folder=folder, delay=delay))
        with subprocess.Popen([nginx, "-p", scratch, "-c", "nginx.conf", "-e", "stderr"]) as server:
            try:
                eventually(listens)
                yield f"http://127.0.0.1:{port}/"
            finally:
                server.terminate()
