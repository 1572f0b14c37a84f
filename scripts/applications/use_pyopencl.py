"""Prints a digest of what pyopencl's arrays, reductions, scans and sort compute. Every result is exact."""

import hashlib

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as arrays

COUNT = 100_003


def show(name: str, result: arrays.Array) -> None:
    print(name, hashlib.sha256(result.get().tobytes()).hexdigest())


context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
generator = np.random.default_rng(1)
keys = arrays.to_device(queue, generator.integers(0, 1000, COUNT, dtype=np.int32))
values = arrays.to_device(queue, generator.integers(0, 8, COUNT).astype(np.float32))

show("arithmetic", 2 * values + values * values)
show("slices", values[1:] - values[:-1])
show("range", arrays.arange(queue, COUNT, dtype=np.int32))
show("gather", arrays.take(values, keys))
show("sum", arrays.sum(keys))
show("dot", arrays.dot(values, values))
show("maximum", arrays.max(values))
show("scan", arrays.cumsum(keys))

selected, count, _ = pyopencl.algorithm.copy_if(keys, "ary[i] > 300")
show("selection", selected[: int(count.get())])

sort = pyopencl.algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
(ordered,), _ = sort(keys, key_bits=10)
show("radix sort", ordered)
