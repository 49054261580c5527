"""Runs each tutorial as its reader would, and compares what is printed with what the page shows."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
PROGRESS = re.compile(r"^(.*([a-z)]\.\.\.|: \d+%)|Compiling what this needs.*)\n", re.MULTILINE)


def printed_by(command):
    script = command.replace("\n> ", "\n")
    ended = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return PROGRESS.sub("", ended.stdout)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda page: page.stem)
def test_a_tutorial_shows_what_its_steps_print(page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCKEDROOM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    blocks = BLOCK.findall(page.read_text())

    commands = [step for language, text in blocks if language == "console" for step in COMMAND.findall(text)]
    assert commands
    for command, shown in commands:
        printed = printed_by(command)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"$ {command}{printed}"

    python = "\n".join(text for language, text in blocks if language == "pycon")
    session = doctest.DocTestParser().get_doctest(python, {}, page.name, str(page), 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed
