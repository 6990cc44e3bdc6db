import time
from concurrent.futures import ThreadPoolExecutor

from cutline.runtime.lazy import Lazy


def test_threads_that_ask_at_once_share_one_load():
    loads = []

    def load():
        loads.append(object())
        time.sleep(0.05)
        return loads[-1]

    lazy = Lazy(load)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: lazy(), range(4))) == 4 * loads
