"""Telling a project's URL, with a signature, that a job has ended."""

import hmac
from datetime import timedelta
from typing import Any

import orjson
from django import forms
from django.conf import settings
from django.utils.timezone import now

from pipelines.grants import Actor, Grants
from pipelines.models import Delivery, Job, Webhook
from pipelines.sdk.context import Reach
from pipelines.sdk.fields import AddressField, endpoint
from projects.db.storable import storable_text
from projects.encryption import decrypt, encrypt
from projects.errors import CpfError
from projects.models import Project

MIN_KEY = 16
TIMEOUT = 10
RETRY_SECONDS = (10, 60, 600, 3600, 6 * 3600, 24 * 3600)


def save_webhook(project: Project, url: str, key: str | None, actor: Actor) -> Webhook:
    """Set the project's webhook. As with a step, only a superuser's URL may lead to a private address.

    With no key, it sends nothing until it is given one.
    """
    try:
        url = AddressField(max_length=2000).clean(url)
    except forms.ValidationError as error:
        raise CpfError(" ".join(error.messages)) from None
    if key is not None and len(key) < MIN_KEY:
        raise CpfError(f"The key needs at least {MIN_KEY} characters.")
    webhook = Webhook.objects.filter(project=project).first() or Webhook(project=project)
    earlier = Grants(**webhook.grants) if url == webhook.url else None
    webhook.grants = Grants([endpoint(url)]).by(actor, earlier).as_json()
    webhook.url = storable_text(url)
    webhook.sealed, webhook.error = (encrypt(key), "") if key else ("", "It sends nothing until you give it its key.")
    webhook.save()
    return webhook


def queue_message(job: Job, **_: Any) -> None:
    """Receive `job_ended`."""
    if Webhook.objects.filter(project=job.project_id).exclude(sealed="").exists():
        body = orjson.dumps({"event": "job.ended", "job": job.as_json()}, option=orjson.OPT_UTC_Z)
        Delivery.objects.create(job=job, body=body.decode(), due_at=now())


def deliver_due(job: Job | None = None) -> None:
    """Send the messages that are due, or only the job's. Each is sent again, ever later, until it is accepted."""
    for delivery in (job.deliveries if job else Delivery.objects).filter(due_at__lte=now()).order_by("id")[:100]:
        row = Delivery.objects.filter(pk=delivery.pk)
        wait = timedelta(seconds=TIMEOUT + RETRY_SECONDS[min(delivery.attempts, len(RETRY_SECONDS) - 1)])
        if not row.filter(attempts=delivery.attempts).update(attempts=delivery.attempts + 1, due_at=now() + wait):
            continue  # Another server has it.
        webhook = Webhook.objects.filter(project__jobs=delivery.job_id).first()
        error = _send(webhook, delivery) if webhook else ""
        if webhook:
            Webhook.objects.filter(pk=webhook.pk).update(sent_at=now(), error=storable_text(error))
        if not error or delivery.attempts >= len(RETRY_SECONDS):
            row.delete()


def _send(webhook: Webhook, delivery: Delivery) -> str:
    """Return why the message was not accepted, or nothing."""
    from pipelines.http.client import Client, FetchError, Settings

    reach, moment = Reach(Grants(**webhook.grants).hosts, settings.CPF_ALLOWED_NETWORKS), int(now().timestamp())
    try:
        key = decrypt(webhook.sealed, "The webhook's key").encode()
        headers = {
            "Content-Type": "application/json",
            "X-CPF-Delivery": str(delivery.pk),
            "X-CPF-Timestamp": str(moment),
            "X-CPF-Signature": f"sha256={hmac.digest(key, f'{moment}.{delivery.body}'.encode(), 'sha256').hex()}",
        }
        with Client(reach.allows, Settings(timeout=TIMEOUT)) as client:
            reply = client.fetch(webhook.url, method="POST", headers=headers, body=delivery.body.encode(), follow=False)
    except (FetchError, CpfError) as error:
        return f"Job {delivery.job_id}: {error}"
    return "" if 200 <= reply.status < 300 else f"Job {delivery.job_id}: the answer was {reply.status}."
