"""A program that is written against a release keeps working. So no change of a name may pass unseen."""

import difflib

import pytest

from tests.promises import surface


@pytest.mark.parametrize(("copy", "present"), [(surface.OPENAPI, surface.openapi), (surface.NAMES, surface.names)])
def test_the_committed_copy_is_current(copy, present):
    before, now = copy.read_text("utf-8").splitlines(), present().splitlines()
    if before != now:
        changes = "\n".join(list(difflib.unified_diff(before, now, "committed", "now", lineterm=""))[:200])
        pytest.fail(f"{copy.name} differs. If no existing program can break by this, run `make surface`.\n{changes}")
