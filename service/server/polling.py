"""Waits for waitress's sockets. Its own loop asks every connection what it wants, several times for each request."""

import select
import time
from typing import Any

from waitress import wasyncore

_LOOK_AT_ALL_SECONDS = 0.5  # waitress marks a connection that has been idle too long, and tells nobody


class Poller:
    def __init__(self) -> None:
        self.sockets: dict[int, Any] = {}  # by descriptor; waitress adds and removes them
        self._poll = select.poll()
        self._registered: set[int] = set()
        self._in_use: set[int] = set()  # all others only wait to be read
        self._looked_at_all = 0.0

    def turn(self, timeout: float, *, look_at_all: bool = False) -> None:
        now = time.monotonic()
        if look_at_all or now - self._looked_at_all > _LOOK_AT_ALL_SECONDS:
            self._looked_at_all = now
            self._in_use.update(self.sockets)
        if len(self.sockets) != len(self._registered) or not self._in_use <= self.sockets.keys():
            self._in_use |= self._registered.symmetric_difference(self.sockets)
        self._in_use = set(filter(self._register, self._in_use))
        for descriptor, events in self._poll.poll(1000 * timeout):
            self._in_use.add(descriptor)
            if connection := self.sockets.get(descriptor):
                wasyncore.readwrite(connection, events)

    def _register(self, descriptor: int) -> bool:
        """Returns whether what it waits for may change without an event."""
        wanted = 0
        if connection := self.sockets.get(descriptor):
            wanted |= select.POLLIN if connection.readable() else 0
            wanted |= select.POLLOUT if connection.writable() else 0
            self._registered.add(descriptor)
        else:
            self._registered.discard(descriptor)
        self._poll.register(descriptor, wanted)
        if not wanted:  # or a hang-up would be reported, and close it under the thread that answers it
            self._poll.unregister(descriptor)
        return connection is not None and wanted != select.POLLIN
