import gzip
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
import trustme

from pipelines.http.client import Client, FetchError, Response, Settings
from pipelines.http.messages import parse_headers
from pipelines.sdk import Reach
from tests.support.loopback import Reply, page, redirect

LOOPBACK = Reach(networks=["127.0.0.1/32"])


def fetch(url, reach=LOOPBACK, settings=None, **arguments):
    with Client(reach.allows, settings) as client:
        return client.fetch(url, **arguments)


def granted(*sites):
    return Reach(hosts=[f"127.0.0.1:{site.server_port}" for site in sites])


def test_a_response_has_its_final_url_type_charset_and_decompressed_body(serve):
    packed = Reply(gzip.compress(b"tide table"), 'Text/Plain; Charset="Latin1"', headers={"Content-Encoding": "gzip"})
    site = serve({"/": redirect("tides#today"), "/tides": packed})
    response = fetch(site.url)
    assert (response.url, response.media_type, response.charset) == (f"{site.url}tides", "text/plain", "latin1")
    assert response.body == b"tide table"


def test_a_header_that_is_a_list_keeps_all_its_lines():
    head = b"HTTP/1.1 200 OK\r\nLink: </wp-json/>\r\nETag: 1\r\nLink: </?p=2>\r\nETag: 2\r\n"
    assert parse_headers([head]) == {"link": "</wp-json/>, </?p=2>", "etag": "2"}


def test_one_client_sends_each_method_as_asked(serve):
    site = serve({"/": page("Home"), "/form": redirect("/", 303)})
    with Client(LOOPBACK.allows) as client:
        client.fetch(f"{site.url}form", method="POST", body=b"a=1")
        assert client.fetch(site.url, method="HEAD").body == b""
        assert client.fetch(site.url).body
    assert [(each.method, each.body) for each in site.asked] == [
        ("POST", b"a=1"), ("GET", b""), ("HEAD", b""), ("GET", b""),
    ]  # fmt: skip


def test_a_second_server_gets_no_header_and_no_cookie_through_a_redirect(serve):
    second = serve({"/": page("Elsewhere")})
    first = serve({"/": redirect(second.url, Set_Cookie="visitor=1")})
    assert fetch(first.url, headers={"X-Key": "k"}).ok
    assert first.asked[0].headers["X-Key"] == "k"
    assert "X-Key" not in second.asked[0].headers and not second.asked[0].cookie


def test_a_body_is_not_sent_on_to_a_second_server(serve):
    second = serve({})
    with pytest.raises(FetchError, match="not sent to another host"):
        fetch(serve({"/": redirect(second.url, 307)}).url, method="POST", body=b"text")
    assert not second.asked


def test_a_private_address_is_out_of_reach_unless_granted(serve):
    site = serve({"/": page("Home")})
    with pytest.raises(FetchError, match=r"out of reach.*CPF_ALLOWED_NETWORKS"):
        fetch(site.url, Reach())
    assert not site.asked
    assert fetch(site.url, granted(site)).ok


def test_a_redirect_does_not_widen_reach(serve):
    inner = serve({"/": page("Inner")})
    outer = serve({"/": redirect(inner.url)})
    with pytest.raises(FetchError, match="out of reach"):
        fetch(outer.url, granted(outer))
    assert not inner.asked


def test_only_http_is_spoken(serve, tmp_path):
    (file := tmp_path / "notes.txt").write_text("notes")
    for url in (file.as_uri(), serve({"/": redirect(file.as_uri())}).url):
        with pytest.raises(FetchError, match="not an http or https URL"):
            fetch(url)


def test_a_header_with_a_line_break_is_refused(serve):
    with pytest.raises(FetchError, match="line break"):
        fetch(serve({}).url, headers={"X-Title": "one\r\nX-Other: two"})


@pytest.mark.parametrize("named_by", ["option", "environment"])
def test_a_proxy_is_used_and_the_target_is_still_judged(serve, monkeypatch, named_by):
    target, proxy = serve({}), serve({"http://*": page("By proxy")})
    settings = Settings(proxy=proxy.origin) if named_by == "option" else Settings()
    monkeypatch.setenv("http_proxy", proxy.origin if named_by == "environment" else "")
    with pytest.raises(FetchError, match="out of reach"):
        fetch(target.url, granted(proxy), settings)
    assert not proxy.asked
    reach = granted(target, proxy) if named_by == "option" else granted(target)
    assert b"By proxy" in fetch(target.url, reach, settings).body
    assert [each.path for each in proxy.asked] == [target.url] and not target.asked


def test_a_name_that_only_the_proxy_knows_must_have_been_granted(serve, monkeypatch):
    def unknown(*_, **__):
        raise OSError

    settings = Settings(proxy=serve({"http://*": page("By proxy")}).origin)
    monkeypatch.setattr("socket.getaddrinfo", unknown)
    with pytest.raises(FetchError, match="cannot be judged"):
        fetch("http://town.invalid/", LOOPBACK, settings)
    assert fetch("http://town.invalid/", Reach(["town.invalid:80"], LOOPBACK.networks), settings).ok


def test_a_proxy_named_in_an_option_must_be_within_reach(serve):
    target, proxy = serve({}), serve({})
    with pytest.raises(FetchError, match=f"{proxy.server_port} is out of reach"):
        fetch(target.url, granted(target), Settings(proxy=proxy.origin))


def test_a_fault_that_passes_is_retried_when_asked(serve):
    answers = iter([Reply(status=503, headers={"Retry-After": "0"})] * 2 + [page("Back")])
    site = serve({"/": lambda _: next(answers)})
    assert fetch(site.url).status == 503
    assert fetch(site.url, retries=1).status == 200


def test_retry_after_may_be_a_date():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    waits = [Response("", 503, {"retry-after": value}, b"").retry_after for value in (date, "7", "soon")]
    assert waits == [pytest.approx(3600, abs=60), 7, None]


def test_the_timeout_bounds_a_whole_transfer(serve):
    def stream(_):
        yield b"HTTP/1.1 200 OK\r\n\r\n"
        for _ in range(200):
            time.sleep(0.02)
            yield b"x" * 1000

    with pytest.raises(FetchError, match="Timed out"):
        fetch(serve({"/": stream}).url, settings=Settings(timeout=0.2))


def test_a_charset_given_as_the_content_encoding_is_overlooked(serve):
    assert fetch(serve({"/": Reply("plain", headers={"Content-Encoding": "utf-8"})}).url).body == b"plain"


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def trusted(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield authority


def test_an_authority_in_ssl_cert_file_is_trusted(serve, trusted):
    assert fetch(serve({"/": page("Secure")}, trusted.issue_cert("127.0.0.1")).url).ok


def test_an_unknown_authority_is_named_as_the_cause(serve, authority, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with pytest.raises(FetchError, match=r"not trusted.*unknown authority"):
        fetch(serve({}, authority.issue_cert("127.0.0.1")).url)


def test_a_certificate_for_another_name_is_named_as_the_cause(serve, trusted):
    with pytest.raises(FetchError, match="for another host name"):
        fetch(serve({}, trusted.issue_cert("other.example")).url)


def test_an_expired_certificate_is_named_as_the_cause(serve, trusted):
    with pytest.raises(FetchError, match="has expired"):
        fetch(serve({}, trusted.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1))).url)


def test_an_incomplete_chain_is_named_as_the_cause(serve, trusted):
    whole = trusted.create_child_ca().issue_cert("127.0.0.1")
    assert fetch(serve({"/": page("Secure")}, whole).url).ok
    leaf_alone = trustme.LeafCert(whole.private_key_pem.bytes(), whole.cert_chain_pems[0].bytes(), [])
    with pytest.raises(FetchError, match="chain is incomplete"):
        fetch(serve({}, leaf_alone).url)
