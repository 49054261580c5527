"""The log: a line on standard error for each event, with the id of its request or job, and with no secret."""

import logging
import re
import time
from contextvars import ContextVar

# What this thread is working on: a request's id, or a job's.
subject: ContextVar[str] = ContextVar("subject", default="-")

_SECRETS = {
    re.compile(r"lr_[\w-]{20,}"): "lr_***",
    re.compile(r"(://[^\s/:@]{0,200}:)\S{0,500}@"): r"\1***@",
    re.compile(r"\b(password|secret|token|signature)=[^\s&]+", re.IGNORECASE): r"\1=***",
}


def redacted(text: str) -> str:
    for pattern, replacement in _SECRETS.items():
        text = pattern.sub(replacement, text)
    return text


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        return redacted(f"{moment}.{record.msecs:03.0f}Z {record.levelname} [{subject.get()}] {super().format(record)}")


def set_up(level: str) -> None:
    """A program that has handlers of its own keeps them. Other libraries are heard from warnings up."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("service").setLevel(level.upper())
