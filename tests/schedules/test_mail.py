import socketserver
import threading
from email import message_from_bytes, policy

import pytest
from django.core.management import call_command

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from projects.errors import CpfError
from schedules.models import Schedule
from schedules.tick import tick
from schedules.warnings import warnings_for
from tests.support import pipeline_xml, step, work

pytestmark = pytest.mark.databases


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.server.greeting)
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(message_from_bytes(text, policy=policy.default))
            self.wfile.write(b"221 Bye\r\n" if line.upper().startswith(b"QUIT") else b"250 OK\r\n")


@pytest.fixture
def smtp(settings):
    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        server.messages, server.greeting = [], b"220 Ready\r\n"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.EMAIL_USE_TLS, settings.CPF_URL = False, "https://cpf.example"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def failing(schedule, tmp_path):
    """Each minute it starts a job whose folder is missing."""
    save_pipeline(pipeline_xml("Count", step("folder-selector", path=tmp_path / "missing")), COMMAND_LINE)
    vars(schedule).update(name="Two\nlines", notify="a@example.org; b@example.org", interval_seconds=60)
    schedule.save()
    return schedule


def settle():
    for _ in range(2):
        tick()
        work()
        for thread in threading.enumerate():
            if thread.name == "mail":
                thread.join()


def test_a_failed_job_is_told_once_with_its_cause_and_a_link(smtp, failing):
    settle(), settle()
    (message,) = smtp.messages
    assert (message["To"], message["Subject"]) == (
        "a@example.org, b@example.org",
        "[CPF] The schedule Two lines failed",
    )
    assert f"Job {failing.jobs.get().pk} failed" in message.get_content() and "missing" in message.get_content()
    assert f"https://cpf.example/schedules/{failing.pk}/" in message.get_content()


def test_a_finished_job_is_not(smtp, schedule):
    schedule.row().update(notify="a@example.org")
    settle()
    assert schedule.jobs.get().status == "finished" and not smtp.messages


def test_failures_that_follow_closely_are_summed_up(smtp, failing, clock):
    for minutes in (1, 1, 13, 0):
        settle()
        clock.advance(minutes=minutes)
    assert len(smtp.messages) == 2 and "failed 2 times" in smtp.messages[1].get_content()


def test_mail_that_is_refused_is_shown_and_tried_again(smtp, failing, clock):
    smtp.greeting = b"554 Not now\r\n"
    settle()
    assert "Not now" in warnings_for(Schedule.objects.get())[0]
    smtp.greeting = b"220 Ready\r\n"
    failing.enabled = False
    failing.save()
    clock.advance(minutes=5)
    settle()
    assert len(smtp.messages) == 1 and not warnings_for(Schedule.objects.get())


def test_with_no_mail_server_set_the_schedule_says_so(failing, settings, mailoutbox):
    settings.EMAIL_HOST = ""
    settle()
    assert not mailoutbox and "CPF_EMAIL_HOST" in warnings_for(Schedule.objects.get())[0]


def test_a_test_email_is_sent_or_the_command_says_why_not(smtp, settings):
    call_command("sendtestemail", "a@example.org")
    assert [message["To"] for message in smtp.messages] == ["a@example.org"]
    smtp.greeting = b"554 Go away\r\n"
    with pytest.raises(CpfError, match=r"could not be sent through 127\.0\.0\.1.*Go away"):
        call_command("sendtestemail", "a@example.org")
    settings.EMAIL_HOST = ""
    with pytest.raises(CpfError, match="CPF_EMAIL_HOST is not set"):
        call_command("sendtestemail", "a@example.org")
