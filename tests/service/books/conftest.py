import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.service.books.small_goodbooks import archive, small_files


@pytest.fixture
def host(monkeypatch):
    """A loopback stand-in for the host of goodbooks, which counts its `requests`.

    Set its `body`, `status` and `missing` bytes. While `flowing` is cleared, it stalls after the first 100 bytes.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(server.body) + server.missing))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(server.body[:100])
                server.flowing.wait()
                self.wfile.write(server.body[100:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.missing, server.requests = archive(small_files()), 200, 0, 0
        server.flowing = threading.Event()
        server.flowing.set()
        monkeypatch.setenv("LOCKEDROOM_GOODBOOKS_URL", f"http://127.0.0.1:{server.server_port}/goodbooks-10k.zip")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.flowing.set()
        server.shutdown()
