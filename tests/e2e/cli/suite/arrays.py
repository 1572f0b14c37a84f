"""Tests of pyopencl's arrays and pools. Each says with a marker what clvet must find in it."""

import clvet
import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools
import pytest
from device import context, queue

OVERRUNS = pytest.mark.clvet(expect="kernel-out-of-bounds")
program = cl.Program(
    context,
    """kernel void number(global int *out) { out[get_global_id(0)] = get_global_id(0); }
       kernel void next(global int *a) { a[get_global_id(0)] += 1; }""",
).build()
number_kernel, next_kernel = program.number, program.next


def number(memory, count):
    number_kernel(queue, (count,), None, memory)
    queue.finish()


@pytest.fixture(params=["buffers", "svm"])
def pool(request):
    if request.param == "buffers":
        return cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    return cl.tools.SVMPool(cl.tools.SVMAllocator(context, queue=queue))


@OVERRUNS
def test_past_a_pooled_array(pool):
    number(cl.array.empty(queue, 250, np.int32, allocator=pool).data, 251)


@OVERRUNS
def test_a_reused_block_shrinks(pool):
    number(pool(1016), 254)
    number(pool(1000), 251)
    assert pool.held_blocks == 1


def test_a_reused_block_grows(pool):
    number(pool(1000), 250)
    number(pool(size=1016), 254)
    assert pool.held_blocks == 1


def test_the_size_that_a_block_tells_may_be_used(pool):
    block = pool(1000)
    number(block, block.size // 4)


def test_operations_on_pooled_arrays(pool):
    values = cl.array.to_device(queue, np.arange(250, dtype=np.int32), allocator=pool)
    assert cl.array.sum(values[10:] + 1).get() == sum(range(11, 251))
    assert cl.array.empty(queue, 0, np.int32, allocator=pool).size == 0


@OVERRUNS
@pytest.mark.parametrize("handle_of", [lambda buffer: buffer, lambda buffer: buffer.int_ptr])
def test_past_a_declared_limit(handle_of):
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 1024)
    clvet.limit(handle_of(buffer), 0, 400)
    number(buffer, 101)


@OVERRUNS
def test_past_a_view(pool):
    values = cl.array.empty(queue, 250, np.int32, allocator=pool)
    clvet.limit(values[:100])
    number(values.data, 101)


@OVERRUNS
def test_past_a_part_of_svm():
    values = cl.csvm_empty(context, 256, np.int32)
    clvet.limit(cl.SVM(values[8:16]))
    number(cl.SVM(values[8:]), 9)


def test_a_limit_is_met_and_lifted(pool):
    block = pool(1000)
    clvet.limit(block, 0, 400)
    number(block, 100)
    clvet.limit(block, 0, clvet.NO_LIMIT)
    number(block, 255)


@pytest.mark.clvet(expect="buffer-type-mismatch")
@pytest.mark.parametrize("values", [np.arange(100), np.array([3, 1, 2]), np.ones(1, np.float32)])
def test_the_wrong_dtype(values):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    cl.array.to_device(queue, np.arange(values.nbytes // 4, dtype=np.int32), allocator=pool)
    next_kernel(queue, values.shape, None, cl.array.to_device(queue, values, allocator=pool).data)
    queue.finish()


@pytest.mark.clvet(expect="not-portable")
def test_groups_of_two_are_too_large_for_the_target():
    number_kernel(queue, (2,), (2,), cl.Buffer(context, cl.mem_flags.READ_WRITE, 8))
    queue.finish()
