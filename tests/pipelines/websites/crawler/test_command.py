"""Crawls through the real command, with real workers."""

import os
import select
import signal
import socket
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event, Thread
from urllib.parse import parse_qs

import pytest
import trustme
from openpyxl import Workbook

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job, Lease
from projects.resources import save_secret
from tests.support import ROOT, documents, eventually
from tests.support.loopback import Reply, page, redirect

BOX = "<form method=post action=/session><input name=who><input type=password name=word><input name=realm></form>"


@pytest.fixture
def command(project):
    def command(site, **options):
        given = [f"--set=web-selector.{name}={value}" for name, value in ({"start_url": site.url} | options).items()]
        return "run", ROOT / "pipelines" / "stock" / "recrawl.xml", "--project", project.slug, *given

    return command


def versions(project, site):
    return {uri.removeprefix(site.origin): item.stored[2] for uri, item in documents(project).items()}


def test_a_cookies_file_and_a_workbook_of_urls_are_read_from_where_the_command_is_run(serve, cpf, command, project):
    def members(asked):
        return page(asked.path) if asked.cookie == "session=given" else Reply(status=403)

    site = serve({"/": page("Home"), "/members/*": members})
    (cpf.folder / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tgiven\r\n", "utf-8-sig")
    book = Workbook()
    for row in (["Pages to keep"], [], ["Title", "Address"], ["A", f"{site.url}members/a"], ["B", " /members/b "]):
        book.active.append(row)
    book.save(cpf.folder / "Page list.xlsx")
    cpf(*command(site, cookies_file="cookies.txt", url_file="Page list.xlsx"))
    assert versions(project, site).keys() == {"/", "/members/a", "/members/b"}


def test_a_site_that_always_shows_its_login_box_is_crawled_with_a_further_field(serve, cpf, command, project):
    def log_in(asked):
        right = parse_qs(asked.body.decode()) == {"who": ["clerk"], "word": ["secret"], "realm": ["staff=all"]}
        return redirect("/", 303, Set_Cookie=f"in={right}")

    def shown(title, *links):
        def answer(asked):
            signed_in = asked.cookie == "in=True"
            return page(title, *links, body=f"{BOX}Signed\n  in&nbsp;as <b>clerk</b>") if signed_in else Reply(BOX)

        return answer

    site = serve({"/": shown("Home", "a"), "/a": shown("Minutes"), "/session": log_in})
    save_secret(project, "word", site.origin, "secret")
    login = {"login_url": site.url, "username": "clerk", "password": "${secret.word}"}
    login["login_fields"] = "realm=staff=all"
    assert "signed_in_text" in cpf(*command(site, **login), status=1).stderr
    cpf(*command(site, **login, signed_in_text="Signed in as clerk"))
    assert [each.metadata["private"] for each in documents(project).values()] == [True, True]


def test_https_goes_through_a_proxys_tunnel(serve, cpf, command, project):
    authority, tunnels = trustme.CA(), []
    site = serve({"/": page("Home", "a"), "/a": page("A")}, authority.issue_cert("127.0.0.1"))

    class Tunnel(StreamRequestHandler):
        def handle(self):
            tunnels.append(b"".join(iter(self.rfile.readline, b"\r\n")).split()[:2])
            with socket.create_connection(site.server_address) as onward:
                self.wfile.write(b"HTTP/1.1 200 Connected\r\nContent-Type: text/plain\r\n\r\n")
                other = {onward: self.connection, self.connection: onward}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    authority.cert_pem.write_to_path(cpf.folder / "ca.pem")
    cpf.environment = {name: value for name, value in cpf.environment.items() if not name.lower().endswith("_proxy")}
    cpf.environment["SSL_CERT_FILE"] = str(cpf.folder / "ca.pem")
    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            cpf(*command(site, proxy=f"http://127.0.0.1:{proxy.server_address[1]}"))
        finally:
            proxy.shutdown()
    assert versions(project, site).keys() == {"/", "/a"}
    assert tunnels and all(each == [b"CONNECT", b"127.0.0.1:%d" % site.server_port] for each in tunnels)


def test_a_crawl_loses_and_repeats_nothing_through_a_kill_a_stop_and_a_retry(serve, cpf, command, project):
    gates, broken = {14: Event(), 59: Event()}, {5}

    def numbered(asked):
        n = int(asked.path[3:])
        if n in gates:
            gates[n].wait(60)
        children = [f"/{'go' if child % 3 else 'p'}/{child}" for child in (2 * n, 2 * n + 1) if child < 100]
        return Reply(status=500) if n in broken else page(f"Page {n}", *children)

    site = serve({"/": page("Home", "/p/1"), "/p/*": numbered, "/go/*": lambda asked: redirect(f"/p/{asked.path[4:]}")})
    crawling = cpf.start(*command(site, retries=0))
    eventually(lambda: site.requests("/p/14"))
    for pid in Lease.objects.values_list("pid", flat=True):
        os.kill(pid, signal.SIGKILL)
    gates[14].set()
    eventually(lambda: site.requests("/p/59"), 60)
    job = jobs.stop(Job.objects.get(), COMMAND_LINE)
    assert crawling.wait(60) == 1
    gates[59].set()
    cpf(*command(site)[:4], "--resume", status=3)
    job.refresh_from_db()
    assert (job.status, job.failed, job.unchanged) == ("finished", 1, 0)

    broken.clear()
    cpf.start("worker")
    again = jobs.retry(job, COMMAND_LINE)
    eventually(lambda: not Job.objects.active().exists(), 60)
    again.refresh_from_db()
    assert versions(project, site) == dict.fromkeys(["/", *(f"/p/{n}" for n in range(1, 100))], 1)
    assert (again.failed, again.unchanged, job.stored + again.stored) == (0, 0, 100)
    assert not any(each.metadata.get("gone") for each in documents(project).values())
