"""Limits each block from one of pyopencl's pools to the size that was asked for, since pools round sizes up."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from clvet.limits import NO_LIMIT, declare, handle_of, pool_requests


def watch() -> None:
    """Does not import pyopencl, which a test suite may want to set up first."""
    if "pyopencl" in sys.modules:
        _patch(sys.modules["pyopencl"])
    elif _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _Finder:
    """Leaves the search to the other finders, and patches the module once it has run."""

    is_searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "pyopencl" or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is not None and spec.loader is not None:
            spec.loader.exec_module = _patching(spec.loader.exec_module)  # type: ignore[method-assign, assignment]
        return spec


_FINDER = _Finder()


def _patching(execute: Callable[[ModuleType], None]) -> Callable[[ModuleType], None]:
    def execute_and_patch(module: ModuleType) -> None:
        execute(module)
        if module.__name__ == "pyopencl":
            _patch(module)

    return execute_and_patch


@functools.cache
def _patch(pyopencl: ModuleType) -> None:
    """A version that lacks SVM lacks those classes."""
    native = getattr(pyopencl, "_cl", None)
    for pool in filter(None, [getattr(native, "MemoryPool", None), getattr(native, "SVMPool", None)]):
        for name in {"__call__", "allocate"} & vars(pool).keys():
            setattr(pool, name, _limiting(getattr(pool, name)))
    for memory in filter(None, [getattr(native, "MemoryObjectHolder", None), getattr(native, "PooledSVM", None)]):
        memory.size = property(_lifting(memory.size.fget, lambda: True))
        if hasattr(memory, "get_info"):
            memory.get_info = _lifting(memory.get_info, lambda param: param == pyopencl.mem_info.SIZE)


def _limiting(allocate: Callable[..., Any]) -> Callable[..., Any]:
    def allocate_from_pool(pool: Any, size: int) -> Any:
        block = allocate(pool, size)
        if block is not None and size > 0 and (handle := handle_of(block)):
            pool_requests[handle] = size
            declare(handle, 0, size)
        return block

    allocate_from_pool.__doc__ = allocate.__doc__
    return allocate_from_pool


def _lifting(query: Callable[..., Any], is_about_size: Callable[..., bool]) -> Callable[..., Any]:
    """A program that is told the block's real size may use all of it."""

    def query_memory(memory: Any, *arguments: Any, **named: Any) -> Any:
        answer = query(memory, *arguments, **named)
        if pool_requests and is_about_size(*arguments, **named):
            handle = handle_of(memory)
            if answer > pool_requests.get(handle, answer):
                del pool_requests[handle]
                declare(handle, 0, NO_LIMIT)
        return answer

    query_memory.__doc__ = query.__doc__
    return query_memory
