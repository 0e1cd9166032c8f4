import errno
import logging
import secrets
import socket
import threading
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, connection
from django.urls import resolve
from waitress import create_server

from cpfsite.handler import Handler
from cpfsite.management import base
from cpfsite.supervisor import Supervisor
from pipelines.grants import open_demo_host
from pipelines.retention import expire
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS
from pipelines.webhooks import deliver_due
from projects.errors import CpfError
from projects.wording import counted
from schedules.tick import tick

logger = logging.getLogger(__name__)


class Command(base.Command):
    help = "Start the console, the API, workers and schedules."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT", help="by default, %(default)s")
        parser.add_argument(
            "--workers", type=base.count, default=settings.CPF_WORKERS, help=f"0 starts none; {base.DEFAULT_WORKERS}"
        )
        served = parser.add_mutually_exclusive_group()
        served.add_argument("--no-web", action="store_true", help="leave the console and the API to another server")
        served.add_argument("--demo", action="store_true", help="add a demo project, with its site on the next port")

    def handle(self, **options: Any) -> None:
        host, _, port = options["bind"].rpartition(":")
        if not (host and port.isdecimal() and 0 < int(port) < 65535):
            raise CpfError(f"Write --bind HOST:PORT, not {options['bind']!r}.")
        listener = None if options["no_web"] else listen(host.strip("[]"), int(port))
        demo_listener = listen("127.0.0.1", int(port) + 1) if options["demo"] else None
        with base.interruptions() as interrupted, ExitStack() as stack:
            greeting = self.ensure_user()
            if demo_listener:
                from cpfsite import demo

                open_demo_host(demo_host := f"127.0.0.1:{int(port) + 1}")
                demo.install(f"http://{demo_host}")
            supervisor = stack.enter_context(Supervisor(options["workers"]))
            in_background(repeat, tick, 0.2, interrupted)
            in_background(repeat, deliver_due, 1, interrupted)
            in_background(repeat, expire, 3600, interrupted)
            supervisor.tend()
            if listener:
                resolve("/healthz")  # Loads the views, which the first visitor would otherwise wait for.
                in_background(create_server(Handler(), sockets=[listener], **settings.CPF_WEB_SERVER).run)
            if demo_listener:
                in_background(create_server(demo.application, sockets=[demo_listener], threads=8).run)
            where = f"at http://{options['bind']}/" if listener else "running"
            self.stdout.write(f"CPF is {where} with {counted(options['workers'], 'worker')}.\n{greeting}")
            self.stdout.flush()
            supervisor.tend_until(interrupted)

    def ensure_user(self) -> str:
        if not User.objects.exists():
            password = secrets.token_urlsafe(12)
            try:
                User.objects.create_superuser("admin", password=password)
                return f"Log in as admin with the password {password}\nIt will not be shown again."
            except IntegrityError:
                pass  # Another server was quicker.
        return "If you have lost the password, run: cpf changepassword admin"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "that port is taken" if error.errno == errno.EADDRINUSE else error.strerror
        raise CpfError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --bind.") from None


def in_background(function: Callable[..., object], *args: object) -> None:
    threading.Thread(target=function, args=args, daemon=True).start()


def repeat(chore: Callable[[], object], seconds: float, interrupted: threading.Event) -> None:
    while not interrupted.is_set():
        try:
            chore()
        except TRANSIENT_DB_ERRORS as error:
            logger.warning("The database failed: %s", error)
            connection.close()
            interrupted.wait(2)
        except Exception:
            logger.exception("%s failed.", chore.__name__)
        interrupted.wait(seconds)
