"""The real server on a scratch home, with settings of the script's choosing, and what it writes to its log."""

import contextlib
import http.client
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.service_process import SCRIPT, environment

API = "/api/v1"
_COMPILING_SECONDS = 600


@dataclass
class Server:
    process: psutil.Process
    port: int
    log: Path

    def send(
        self, method: str, path: str, body: Any = None, seconds: float = _COMPILING_SECONDS, **headers: str
    ) -> tuple[int, Any]:
        """The status and the content of the answer. It waits for a job. A dictionary is sent as JSON."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=seconds)) as connection:
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request(method, path, data, {"Prefer": f"wait={seconds}", **headers})
            response = connection.getresponse()
            content = response.read()
            return response.status, json.loads(content) if "json" in response.getheader("Content-Type", "") else content

    def tracebacks(self) -> list[str]:
        """The last place and the error of each."""
        found = re.findall(r"^  File (.*)\n(?: {4}.*\n)*(\w.*)", self.log.read_text(errors="replace"), re.MULTILINE)
        return [f"{error[:200]} in {place}" for place, error in found]


@contextlib.contextmanager
def scratch_server(**settings: object) -> Iterator[Server]:
    """Of the caller's own settings only the cache is kept, so that no real data or other machine is touched."""
    with tempfile.TemporaryDirectory(prefix="lockedroom-proof-") as folder:
        variables = {
            name: value
            for name, value in environment(Path(folder) / "home").items()
            if not name.startswith("LOCKEDROOM_") or name in ("LOCKEDROOM_HOME", "LOCKEDROOM_CACHE")
        }
        variables |= {f"LOCKEDROOM_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
        command, log = [str(SCRIPT), "serve", "--port", "0"], Path(folder) / "log"
        with (
            log.open("w") as errors,
            subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
        ):
            server = psutil.Process(process.pid)
            try:
                port = next(filter(None, (re.search(r":(\d+)$", line) for line in process.stdout or ())), None)
                if port is None:
                    raise SystemExit(f"The server did not start: {log.read_text()}")
                yield Server(server, int(port[1]), log)
            finally:
                _end(server)


def _end(server: psutil.Process) -> None:
    """A server that hangs would not heed SIGTERM, and its home is thrown away."""
    family = [server]
    with contextlib.suppress(psutil.NoSuchProcess):
        server.suspend()  # or it would replace its workers
        family += server.children(recursive=True)
    for process in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
