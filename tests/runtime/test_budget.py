import time

from runtime import budget


def test_common_work_is_on_the_time_of_the_whole():
    with budget.Budget(60) as whole, budget.Part(whole, seconds=0.2) as part:
        with budget.common():
            time.sleep(0.3)
            assert (budget.current(), whole.is_spent()) == (whole, False)
        assert (budget.current(), whole.seconds - part.seconds >= 0.3) == (part, True)
        while not part.is_spent():
            time.sleep(0.01)
        assert whole.seconds < 30
