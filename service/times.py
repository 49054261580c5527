"""The store keeps times as seconds since 1970, and users see them in UTC."""

from datetime import UTC, datetime


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
