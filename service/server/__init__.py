"""Our own way of running waitress."""

from service.server.running import Server, listen

__all__ = ["Server", "listen"]
