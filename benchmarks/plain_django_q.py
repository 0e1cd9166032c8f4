"""The baseline: one django-q2 task for each piece of work, on its own ORM broker, tuned as far as it goes."""

import os
import signal
import time
import uuid
from multiprocessing import Event, get_context

from django.db import connections, transaction
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.tasks import async_task


def one_task_each(function, arguments, workers=2):
    """The seconds that a cluster takes to call `function(argument)` for each argument, and whatever those queue.

    Queueing and starting the cluster are not counted. `function` must be importable. It may call `queue`.
    """
    with transaction.atomic():
        for argument in arguments:
            queue(function, argument)
    connections.close_all()
    started = Event()
    cluster = get_context("fork").Process(target=_serve, args=(started, workers))
    cluster.start()
    try:
        started.wait(60)
        began = time.perf_counter()
        while OrmQ.objects.exists():
            time.sleep(0.05)
        return time.perf_counter() - began
    finally:
        os.killpg(cluster.pid, signal.SIGKILL)
        cluster.join()


def queue(function, argument):
    async_task(function, argument, broker=ORM())


def _serve(started, workers):
    os.setsid()
    Conf.WORKERS, Conf.BULK, Conf.QUEUE_LIMIT, Conf.POLL, Conf.RECYCLE = workers, 100, 200, 0.01, 10**9
    Sentinel(Event(), started, uuid.uuid4(), ORM())
