import contextlib
import json
import os
import pty
import subprocess
import sys
from urllib.request import urlopen

import psutil
import pytest

from service.books import download
from service.books.library import opened_library
from service.cli import real_ratings
from service.package_data import SAMPLES
from tests.service.conftest import SCRIPT, serving

QUESTION = "Download the real ratings now? [y/N]"


@pytest.fixture
def start(host, home, monkeypatch, capsys):
    """Runs the first step of `serve`, with these keys typed at its terminal. Returns what it printed."""
    monkeypatch.setattr(real_ratings, "_has_the_terminal", lambda: True)
    monkeypatch.setattr(real_ratings, "showing_progress", lambda: contextlib.nullcontext(lambda *_: None))

    def run(keys="", without_asking=False):
        keyboard, terminal = pty.openpty()
        with os.fdopen(keyboard, "wb", 0) as typing, os.fdopen(terminal) as stdin, opened_library() as library:
            monkeypatch.setattr(sys, "stdin", stdin)
            typing.write(keys.encode())
            real_ratings.get_real_ratings(library, without_asking=without_asking)
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("keys", ["\n", "n\n", "what?\n No\n"])
def test_enter_means_no_and_a_no_is_remembered(start, host, keys):
    offer = start(keys)
    assert all(fact in offer for fact in (QUESTION, "CC BY-SA 4.0", "100 MB", f"127.0.0.1:{host.server_port}"))
    assert (start("y\n"), host.requests) == ("", 0)
    start(without_asking=True)
    assert host.requests == 1


@pytest.mark.parametrize("keys", ["", "\x04"], ids=["silence", "end of input"])
def test_no_answer_is_not_a_no(start, host, monkeypatch, keys):
    monkeypatch.setattr(real_ratings, "_PATIENCE_SECONDS", 0.05)
    assert all("There was no answer" in start(keys) for _ in range(2))
    assert host.requests == 0


def test_once_loaded_they_are_neither_offered_nor_downloaded_again(start, host):
    assert QUESTION in start("Y\n")
    assert (start("y\n"), start(without_asking=True), host.requests) == ("", "", 1)


def test_a_users_own_data_is_left_alone(start, host, load):
    load(books=SAMPLES / "catalogue.csv", ratings=SAMPLES / "ratings.csv")
    assert start("y\n") == ""
    assert "goodbooks is not mixed in" in start(without_asking=True)
    assert host.requests == 0


def test_a_stalled_or_broken_download_is_explained(start, host, monkeypatch):
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 0.05)
    host.flowing.clear()
    assert "timed out" in start("y\n")
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 30)
    host.flowing.set()
    host.body = b"<html>Sign in</html>"
    assert "The service starts with the sample." in start("y\n")


@pytest.mark.slow
def test_with_no_network_the_service_starts_with_the_sample(on_sample, unused_port, monkeypatch):
    monkeypatch.setenv("LOCKEDROOM_GOODBOOKS_URL", f"http://127.0.0.1:{unused_port}/goodbooks-10k.zip")
    with serving("--goodbooks", stderr=subprocess.PIPE) as (process, _, example), urlopen(example) as answer:
        assert json.load(answer)["simulated"]
        assert any("Connection refused" in line for line in process.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "is_asked"),
    [("{}", True), ("set -m; {} & wait", False), ("{} </dev/null", False), ("{} | cat", False)],
    ids=["foreground", "background", "no keyboard", "no screen"],
)
def test_serve_asks_only_in_the_foreground_of_a_terminal(host, on_sample, line, is_asked):
    keyboard, terminal = pty.openpty()
    # The shell leads a session, and so takes the first terminal that it opens.
    script = f"exec <>{os.ttyname(terminal)} >&0 2>&0; " + line.format(f"{SCRIPT} serve --port 0")
    with subprocess.Popen(["bash", "-c", script], start_new_session=True) as shell, os.fdopen(keyboard) as screen:
        os.write(keyboard, b"y\n")
        shown = ""
        try:
            while "curl" not in shown:
                shown += screen.readline()
        finally:  # hanging up would not do, since nohup has that signal ignored
            for process in [psutil.Process(shell.pid), *psutil.Process(shell.pid).children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
    os.close(terminal)
    assert (QUESTION in shown, host.requests) == (is_asked, is_asked)
