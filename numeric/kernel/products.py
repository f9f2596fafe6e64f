"""The products of each pair of a block's columns, by whichever call suits the block's shape."""

import os
from typing import NamedTuple

import numpy as np

from numeric.kernel.double import Array
from numeric.kernel.sample import STRIP, WIDE

PANEL = 8
UNTHREADED = 400_000
"""Past so many products, BLAS's symmetric kernel starts threads, which stall on a busy machine."""


class Tuning(NamedTuple):
    """Which call is fastest depends on the processor.

    tiny       a member of a stack that has fewer numbers is not worth a call to BLAS
    narrow     up to so many columns, dot products beat the products of panels
    shortest   a stack of shorter samples is worth padding with zeros
    symmetric  for so many columns the symmetric kernel beats panels, even on shorter strips
    """

    tiny: int
    narrow: int
    shortest: int
    symmetric: range


SMALL_KERNELS = Tuning(tiny=80, narrow=0, shortest=32, symmetric=range(0))
"""With AVX-512, BLAS has kernels for small products that are several times faster than the rest."""
PLAIN_KERNELS = Tuning(tiny=256, narrow=7, shortest=0, symmetric=range(12, 56))
_EXTENSIONS = np.show_config("dicts").get("SIMD Extensions", {}).get("found", ())
_CHOSEN_CORE = os.environ.get("OPENBLAS_CORETYPE", "skylakex").lower()
_AVX512 = {"AVX512_SKX", "X86_V4"} & {*_EXTENSIONS} and _CHOSEN_CORE in (
    "skylakex",
    "cooperlake",
    "sapphirerapids",
)
TUNING = SMALL_KERNELS if _AVX512 else PLAIN_KERNELS


def gram(block: Array, first: float | None = None, strip: int = STRIP) -> Array:
    """Shape (..., p, p), from (p, ..., rows). `first` counts the rows, if row 0 is ones."""
    if block.ndim == 2 and block.size < 25_000 and block.shape[1] <= strip:
        # Given the same array twice, numpy would call the symmetric kernel.
        return block.dot((block if block.size < 300 else block.copy()).T)  # type: ignore[no-any-return]
    sums = np.zeros((len(block), *block.shape[:-1]))
    triangle(block, first, sums, strip)
    return mirrored(sums).T


def padded_length(width: int, length: int) -> int:
    return length if width * length < TUNING.tiny else max(length, TUNING.shortest)


def triangle(block: Array, first: float | None, sums: Array, strip: int = STRIP) -> None:
    """Put those on and below the diagonal in `sums`, of shape (p, p, ...), a strip at a time."""
    width, *stack, length = block.shape
    members = block.swapaxes(0, -2)
    longest = UNTHREADED // width**2 if width in TUNING.symmetric else 0
    if longest and not stack:
        strip = min(strip, 2 ** longest.bit_length() // 2)
    if width > WIDE or length <= min(strip, longest):
        sums[...] = (members @ members.mT).T
    elif length > strip:
        count, rest = divmod(length, strip)
        strips = block[..., : length - rest].reshape(width, *stack, count, strip)
        parts = np.zeros((*sums.shape, count + 1))
        triangle(strips, first and strip, parts[..., :count])
        if rest:
            triangle(block[..., -rest:], first and rest, parts[..., count])
        parts.sum(-1, out=sums)
    elif len(stack) == 1 and width * length < TUNING.tiny:
        # Where row 0 is all ones, its products are plain sums, and BLAS takes those faster.
        start = 0 if first is None else 1
        if start:
            sums[0, 0] = first
            np.matmul(block[1:], np.ones(length), out=sums[1:, 0])
        for j in range(start, width):
            np.einsum("mr,pmr->pm", block[j], block[start : j + 1], out=sums[j, start : j + 1])
    else:
        sums[0, 0] = np.vecdot(block[0], block[0]) if first is None else first
        if width <= TUNING.narrow:
            for j in range(1, width):
                np.vecdot(block[: j + 1], block[j], out=sums[j, : j + 1])
        else:
            for j in range(1, width, PANEL):
                panel, before = slice(j, j + PANEL), slice(j + PANEL)
                sums[panel, before] = (members[..., before, :] @ members[..., panel, :].mT).T


def mirrored(sums: Array) -> Array:
    for j in range(1, len(sums)):
        sums[:j, j] = sums[j, :j]
    return sums
