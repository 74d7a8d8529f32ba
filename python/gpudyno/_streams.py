"""Makes a callable's other streams late, so that work which nothing waits for shows."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

CLOCKS = 4_000_000  # Some milliseconds.


@cache
def cupy_pause() -> Any:
    code = f"""extern "C" __global__ void gpudyno_pause() {{
      for (const long long start = clock64(); clock64() - start < {CLOCKS};) {{}}
    }}"""
    return sys.modules["cupy"].RawKernel(code, "gpudyno_pause")


def with_late_streams(call: Callable[[], Any]) -> Any:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    paused: set[int] = set()

    def is_new(stream: int) -> bool:
        new = stream != 0 and stream not in paused
        paused.add(stream)
        return new

    def pause_torch() -> None:
        if torch and is_new(torch.cuda.current_stream().cuda_stream):
            torch.cuda._sleep(CLOCKS)

    def pause_cupy() -> None:
        if cupy and is_new(cupy.cuda.get_current_stream().ptr):
            cupy_pause()((1,), (1,), ())

    def followed_by(enter: Callable[..., Any], pause: Callable[[], None]) -> Callable[..., Any]:
        def entered(*arguments: Any) -> Any:
            result = enter(*arguments)
            pause()
            return result

        return entered

    ways = [(torch.cuda, "set_stream", pause_torch)] if torch else []
    ways += [(cupy.cuda.Stream, name, pause_cupy) for name in ("__enter__", "use")] if cupy else []
    with ExitStack() as stack:
        for owner, name, pause in ways:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, followed_by(getattr(owner, name), pause))
        return call()
