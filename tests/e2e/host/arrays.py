"""Gives OpenCL the memory of numpy arrays through ctypes, which keeps nothing alive and checks no size."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

import numpy

ALL_DEVICES = 0xFFFFFFFF

cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = c_void_p
platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_size_t(ALL_DEVICES), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(cl.clCreateCommandQueue(context, device, c_size_t(0), None))
buffer = c_void_p(cl.clCreateBuffer(context, c_size_t(0), c_size_t(8000), None, None))


def upload(array, size, blocking):
    source = c_void_p(array.ctypes.data)
    assert cl.clEnqueueWriteBuffer(queue, buffer, blocking, c_size_t(0), c_size_t(size), source, 0, None, None) == 0


values = numpy.ones(1000, numpy.float32)
upload(values, 4000, 1)
upload(values[500:], 2000, 1)
upload(values, 4004, 1)  # host-ptr-too-small
upload(values * 2, 4000, 0)  # host-ptr-freed

cl.clFinish(queue)
cl.clReleaseMemObject(buffer)
cl.clReleaseCommandQueue(queue)
cl.clReleaseContext(context)
