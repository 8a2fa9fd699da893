"""Control of the linear algebra libraries' threads."""

import functools
from contextlib import AbstractContextManager, nullcontext
from typing import Any


def one_blas_thread() -> AbstractContextManager[Any]:
    """More threads would change the sums' last bits, and are slower on a busy machine."""
    pools = _thread_pools()
    if all(library.num_threads == 1 for library in pools.lib_controllers):
        return nullcontext()
    return pools.limit(limits=1)  # type: ignore[no-any-return]


@functools.cache
def _thread_pools() -> Any:
    # scipy has a BLAS of its own, and the controller knows only those that are loaded.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
