"""A real `cpf serve` tells a real mail server, which wants TLS and a login, of a failure."""

import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from schedules.models import Schedule
from tests.support import eventually, free_port, pipeline_xml, step

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


class Mailbox:
    def __init__(self):
        self.logins, self.messages = [], []

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login, server.transport.get_extra_info("ssl_object") is not None))
        return AuthResult(success=given.password == b"s3cret pass", handled=False)

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(envelope)
        return "250 OK"


@pytest.fixture
def tell(cpf, project, tmp_path, request):
    """Let a schedule fail under these settings. Gives the mailbox, and why the e-mail could not be sent."""

    def tell(security, password="s3cret pass", certified_name="127.0.0.1"):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_name).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        tls = {"ssl_context": context, "auth_require_tls": False}  # It knows only of STARTTLS as TLS.
        tls = tls if security == "tls" else {"tls_context": context, "require_starttls": True}
        mailbox, port = Mailbox(), free_port()
        server = Controller(mailbox, "127.0.0.1", port, authenticator=mailbox.authenticate, auth_required=True, **tls)
        server.start()
        request.addfinalizer(server.stop)
        given = {"HOST": "127.0.0.1", "PORT": str(port), "SECURITY": security, "USER": "cpf", "PASSWORD": password}
        cpf.environment |= {f"CPF_EMAIL_{name}": value for name, value in given.items()}
        cpf.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        failing = pipeline_xml("Read", step("folder-selector", path="missing"))
        pipeline = save_pipeline(failing, COMMAND_LINE).pipeline
        Schedule.objects.create(name="Nightly", project=project, pipeline=pipeline, notify="ops@example.org")
        cpf.serve("--workers", 1)
        eventually(lambda: (schedule := Schedule.objects.get()).mailed_at or schedule.mail_error, 60)
        return mailbox, Schedule.objects.get().mail_error

    return tell


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_the_mail_arrives_after_a_login_inside_tls(tell, security):
    mailbox, error = tell(security)
    [message] = mailbox.messages
    assert (error, mailbox.logins, message.rcpt_tos) == ("", [(b"cpf", True)], ["ops@example.org"])
    assert b"Subject: [CPF] The schedule Nightly failed" in message.content


def test_a_wrong_password_is_reported_on_the_schedule(tell):
    mailbox, error = tell("starttls", password="mistyped")
    assert "535" in error and "mistyped" not in error and not mailbox.messages


def test_a_server_with_anothers_certificate_gets_no_password(tell):
    mailbox, error = tell("starttls", certified_name="other.example")
    assert "certificate" in error and not mailbox.logins
