import threading
from types import SimpleNamespace

from service import turns
from tests.service.conftest import until


def started(threads):
    """With a watch that only rests, as requests are added by hand."""
    made = turns.Turns(threads, lambda seconds: threading.Event().wait(min(seconds, 0.02)))
    made.start()
    return made


def add(pool, service):
    pool.add_task(SimpleNamespace(service=service))


def test_quick_requests_share_one_thread_in_their_order():
    pool, served = started(4), []
    for number in range(50):
        add(pool, lambda number=number: served.append((number, threading.get_ident())))
    until(lambda: len(served) == 50)
    assert served == [(number, served[0][1]) for number in range(50)]


def test_requests_that_wait_or_are_slow_hold_up_no_other_until_every_thread_has_one():
    pool, gate, begun = started(2), threading.Event(), []

    def hold(name):
        begun.append(name)
        if name == "waits":
            turns.step_aside()
        gate.wait(90)

    for name in ("waits", "slow", "third"):
        add(pool, lambda name=name: hold(name))
    until(lambda: begun == ["waits", "slow"])
    for _ in range(5):
        gate.wait(turns.TURN_SECONDS)
        pool.pass_on_if_slow()
    assert begun == ["waits", "slow"]
    gate.set()
    until(lambda: begun == ["waits", "slow", "third"])


def test_the_sockets_are_watched_though_requests_never_run_out():
    watches, is_over = [], threading.Event()

    def again():
        if not is_over.is_set():
            add(pool, again)

    pool = turns.Turns(2, lambda seconds: watches.append(seconds) or (is_over.is_set() and threading.Event().wait()))
    again()
    pool.start()
    until(lambda: len(watches) > 3)
    is_over.set()
