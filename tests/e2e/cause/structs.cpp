// Hands a kernel an array of Body and one Body. HOST_MEMBERS gives the host's members, and argv[1] the kernel's.
#include <string>
#include <vector>

#include "case.h"

#ifndef HOST_MEMBERS
#define HOST_MEMBERS cl_float mass;
#endif

struct Body {
  HOST_MEMBERS
};

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  const std::string source = std::string("typedef struct {") + argv[1] +
                             "} Body;\n"
                             "kernel void each(global Body *bodies) { bodies[get_global_id(0)].mass += 1; }\n"
                             "kernel void one(global float *out, Body body) { out[0] = body.mass; }\n";
  const bool by_value = std::string(argv[2]) == "value";
  cl_kernel kernel = case_kernel(&c, source.c_str(), by_value ? "one" : "each", "");
  std::vector<Body> bodies(10);
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, bodies.size() * sizeof(Body), nullptr);
  OK(clEnqueueWriteBuffer(c.queue, buffer, CL_TRUE, 0, bodies.size() * sizeof(Body), bodies.data(), 0, nullptr,
                          nullptr));
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)));
  const Body body{};
  if (by_value) clSetKernelArg(kernel, 1, sizeof body, &body);
  const size_t count = by_value ? 1 : bodies.size();
  clEnqueueNDRangeKernel(c.queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  OK(clFinish(c.queue));
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  return case_close(&c);
}
