// Mistakes with C++ memory. The argument "fixed" repairs them.
#include <memory>
#include <vector>

#include "case.h"

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  std::vector<int> values(100, 1);
  const size_t bytes = values.size() * sizeof(int);
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, 2 * bytes, nullptr);
  const auto upload = [&](bool blocking, size_t size, const void* source) {
    OK(clEnqueueWriteBuffer(c.queue, buffer, blocking, 0, size, source, 0, nullptr, nullptr));
  };

  upload(true, bytes + !c.fixed, values.data());                       // host-ptr-too-small
  upload(true, 6 + !c.fixed, std::make_unique<short[]>(3).get());      // host-ptr-too-small
  upload(true, bytes, c.fixed ? values.data() : (const int*)&values);  // host-ptr-suspicious
  upload(c.fixed, bytes, std::vector<int>(values).data());             // host-ptr-freed
  upload(c.fixed, bytes, values.data());
  values.resize(1000);  // host-ptr-freed

  OK(clFinish(c.queue));
  OK(clReleaseMemObject(buffer));
  return case_close(&c);
}
