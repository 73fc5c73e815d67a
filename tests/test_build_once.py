import time
from concurrent.futures import ThreadPoolExecutor

from copydesk.cache import build_once


def test_threads_that_ask_at_once_share_one_build():
    @build_once
    def build():
        time.sleep(0.05)
        return object()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: build(), range(8)))) == 1
