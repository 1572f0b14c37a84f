"""Declares which bytes of a buffer or an allocation kernels may touch, as clvet_limit does in C."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
from collections.abc import Callable
from typing import Any

NO_LIMIT = ctypes.c_size_t(-1).value
"""As a size, this lifts the limit. It is SIZE_MAX."""

pool_requests: dict[int, int] = {}
"""Holds the size that was asked of a pool, for each block whose limit comes from that."""


def limit(target: object, offset: int = 0, size: int | None = None) -> None:
    """From their next launch on, lets kernels touch only `size` bytes of the target, from `offset`.

    The target is a pyopencl buffer, SVM pointer or array, or a `cl_mem` or an address as a number. Without a size, the
    limit ends where the target does. Without clvet in the process, nothing happens.
    """
    offset = _byte_count("offset", offset)
    handle, start, length = _locate(target)
    if size is not None:
        size = _byte_count("size", size)
    elif length is None and offset != 0:
        raise ValueError("clvet.limit: a handle does not tell its size, so give one with the offset")
    elif length is not None and offset > length:
        raise ValueError(f"clvet.limit: the offset {offset} lies past the target's {length} bytes")
    else:
        size = NO_LIMIT if length is None else length - offset
    if handle is not None:
        pool_requests.pop(handle, None)
        declare(handle, min(start + offset, NO_LIMIT), size)


def declare(handle: int, offset: int, size: int) -> None:
    try:
        function = _function_of_layer()
    except (OSError, AttributeError):
        return
    function(handle, offset, size)


def handle_of(memory: Any) -> int:
    return int(memory.svm_ptr if hasattr(memory, "svm_ptr") else memory.int_ptr)


@functools.cache
def _function_of_layer() -> Callable[[int, int, int], None]:
    """A failure is not cached, because the OpenCL loader may bring the layer in later."""
    function = ctypes.CDLL("libclvet.so", mode=os.RTLD_NOLOAD | os.RTLD_LAZY).clvet_layer_limit
    function.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]
    function.restype = None
    return function


def _byte_count(name: str, value: int) -> int:
    count = operator.index(value)
    if not 0 <= count <= NO_LIMIT:
        raise ValueError(f"clvet.limit: the {name} is {count}, which is no number of bytes; NO_LIMIT lifts a limit")
    return count


def _locate(target: Any) -> tuple[int | None, int, int | None]:
    """Returns the handle, and the target's start and length within what that stands for. An empty array has none."""
    if hasattr(target, "base_data"):
        reaches = [(length - 1) * stride for length, stride in zip(target.shape, target.strides, strict=True)]
        first = target.offset + sum(reach for reach in reaches if reach < 0)
        length = sum(map(abs, reaches)) + target.dtype.itemsize
        return (handle_of(target.base_data), first, length) if target.size else (None, 0, 0)
    if hasattr(target, "svm_ptr") or hasattr(target, "int_ptr"):
        handle = handle_of(target)
        return handle, 0, getattr(target, "size", None)
    if isinstance(target, ctypes.c_void_p):
        return target.value or 0, 0, None
    if isinstance(target, int) and 0 <= target <= NO_LIMIT:
        return target, 0, None
    if hasattr(target, "__array_interface__") and target.shape:
        return target.__array_interface__["data"][0], 0, target.nbytes
    raise TypeError(f"clvet.limit takes a buffer, an SVM pointer, an array or a handle, not {type(target).__name__}")
