"""A pyopencl program for the tests of the plugin and of Python stacks."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void shift(global const int *in, global int *out, int by) {
  out[get_global_id(0)] = in[get_global_id(0) + by];
}
kernel void gather(global const int *in, global int *out) {
  out[0] = in[in[0]];
}
"""

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
shift_kernel, gather_kernel = program.shift, program.gather
source = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.full(15, 15, np.int32))
target = cl.Buffer(context, cl.mem_flags.READ_WRITE, 60)


def shift(by):
    shift_kernel(queue, (15,), None, source, target, np.int32(by))
    queue.finish()


def gather_without_waiting():
    gather_kernel(queue, (1,), None, source, target)
