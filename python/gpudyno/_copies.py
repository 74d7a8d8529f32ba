from typing import Any

from . import _native
from ._arrays import Array, name_of, wrap


def matched(card: Any, host: Any) -> tuple[Array, Array]:
    on_card, on_host = wrap(card), wrap(host)
    if on_card.card is None or on_host.card is not None:
        raise ValueError("upload(card, host) and download(host, card) take one array in each place")
    first, second = ((name_of(array.dtype), tuple(array.shape)) for array in (card, host))
    if first != second:
        raise ValueError(f"the GPU's array is {first} and the host's is {second}")
    if not (on_card.contiguous and on_host.contiguous):
        raise ValueError("both arrays must be contiguous, in C order")
    return on_card, on_host


def upload(card: Any, host: Any) -> None:
    """Fills an array on a GPU from one in host memory, in the current stream's order."""
    to, source = matched(card, host)
    _native.upload(to.lend(), source.lend(), to.stream)


def download(host: Any, card: Any) -> None:
    """Fills an array in host memory from one on a GPU, in the current stream's order."""
    source, to = matched(card, host)
    _native.download(to.lend(), source.lend(), source.stream)
