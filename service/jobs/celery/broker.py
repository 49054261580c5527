"""The Celery application, and the names of its queues."""

import ssl
from urllib.parse import urlsplit

from celery import Celery

from runtime.errors import InvalidError, UnavailableError
from service.jobs.executor import Role
from service.logs import redacted
from service.settings import Settings

TASK = "lockedroom.take_jobs"

_PATIENCE_SECONDS = 5


def application(settings: Settings) -> Celery:
    url = settings.redis_url or ""
    if not url.startswith(("redis://", "rediss://")):
        raise InvalidError("LOCKEDROOM_REDIS_URL must begin with redis:// or rediss://.", code="invalid_setting")
    if not _is_well_formed(url):  # the libraries' own errors would show a part of the password
        raise InvalidError(
            "LOCKEDROOM_REDIS_URL is not a URL. Percent-encode any /, ? or # in the password.", code="invalid_setting"
        )
    app = Celery("lockedroom", set_as_current=False)
    app.conf.update(
        broker_read_url=url,  # unlike `broker_url`, these do not yield to another program's CELERY_BROKER_URL
        broker_write_url=url,
        # Left to itself, Celery would send the password to whoever answers.
        broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss://") else None,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": _PATIENCE_SECONDS,
            "socket_connect_timeout": _PATIENCE_SECONDS,
            "socket_keepalive": True,
        },
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def _is_well_formed(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.port != 0 and ("@" in parts.netloc or "@" not in url)
    except ValueError:
        return False


def queue_name(store_id: str, role: Role) -> str:
    return f"lockedroom.{store_id}.{role}"


def check_reachable(settings: Settings) -> None:
    try:
        with application(settings).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except InvalidError:
        raise
    except Exception as error:
        raise UnavailableError(
            f"Redis cannot be reached at LOCKEDROOM_REDIS_URL: {redacted(str(error)).rstrip('.')}."
        ) from None
