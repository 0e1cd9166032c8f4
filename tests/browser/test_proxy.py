"""The console behind nginx, with the configuration that the manual gives."""

import re
import subprocess

import pytest
import trustme
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from playwright.sync_api import expect

from projects.models import Resource
from tests.support import ROOT, eventually, free_port
from tests.support.web_servers import listens

FRAME = """
daemon off; master_process off; pid {folder}/pid; error_log stderr;
events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  {server}
}}
"""


@pytest.fixture
def origin(cpf, program, tmp_path):
    cpf.environment["CPF_HTTPS"] = "1"
    backend, port = cpf.serve("--workers", 1).origin, free_port()
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cpf.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "cpf.key")
    server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    for written, here in {"443": f"127.0.0.1:{port}", "http://127.0.0.1:8000": backend, "/etc/ssl": tmp_path}.items():
        server = server.replace(written, str(here), 2 if written == "/etc/ssl" else 1)
    (tmp_path / "nginx.conf").write_text(FRAME.format(folder=tmp_path, server=server))
    with subprocess.Popen([program("nginx"), "-p", tmp_path, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        eventually(lambda: listens(port))
        yield f"https://127.0.0.1:{port}"
        nginx.terminate()


def test_a_user_logs_in_saves_uploads_and_uses_the_api_through_tls(user_in, origin, open_page):
    user = user_in("Designer")
    user.password = make_password("password", hasher=PBKDF2PasswordHasher())  # The server knows no quicker one.
    user.save()
    page = open_page(origin=origin, ignore_https_errors=True)
    response = page.goto("/projects/")
    assert "max-age" in response.headers["strict-transport-security"]
    page.get_by_label("Username").fill("designer")
    page.get_by_label("Password").fill("password")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Town")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{origin}/projects/town/")
    assert {cookie["name"]: cookie["secure"] for cookie in page.context.cookies()} == {
        "csrftoken": True,
        "sessionid": True,
    }

    page.get_by_role("link", name="Add resource").click()
    page.get_by_label("File").set_input_files({"name": "big.bin", "mimeType": "text/plain", "buffer": bytes(3 << 20)})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Resources")).to_contain_text("big.bin")
    assert Resource.objects.get().size == 3 << 20

    page.goto("/admin/api/token/add/")
    page.get_by_label("Name").fill("Proxy")
    page.keyboard.press("Enter")
    expect(page.locator("main code")).to_contain_text(f"{origin}/api/v1/projects/")
    headers = {"Authorization": f"Bearer {page.get_by_label('Copy your new token').input_value()}"}
    routes = page.request.get("/api/v1/", headers=headers).text()
    assert f"{origin}/api/v1/projects/" in routes and "http://" not in routes
