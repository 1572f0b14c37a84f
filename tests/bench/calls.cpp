// The cost of single calls on the real driver. Run it bare and under clvet, and compare the CPU column.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <vector>

#include "case.h"

namespace {

constexpr size_t kItems = 16;
constexpr size_t kBytes = kItems * sizeof(cl_uint);
constexpr int kCommandsPerWait = 256;

/// A context with a kernel, and as many buffers and queues as the benchmark's two arguments say.
class Calls : public benchmark::Fixture {
 public:
  void SetUp(benchmark::State& state) override {
    opencl = case_open(1, nullptr);
    kernel = case_kernel(&opencl, "kernel void add(global uint* to, uint n) { to[get_global_id(0)] += n; }", "add", "");
    cl_uint zeros[kItems] = {};
    buffers.resize(state.range(0));
    for (cl_mem& buffer : buffers) buffer = case_buffer(&opencl, CL_MEM_COPY_HOST_PTR, kBytes, zeros);
    queues.resize(state.range(1));
    for (cl_command_queue& queue : queues) queue = clCreateCommandQueue(opencl.context, opencl.device, 0, nullptr);
    launch(0);
    finish();
  }

  void TearDown(benchmark::State& /*state*/) override {
    finish();
    for (cl_command_queue queue : queues) OK(clReleaseCommandQueue(queue));
    for (cl_mem buffer : buffers) OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
    case_close(&opencl);
  }

 protected:
  /// A buffer always goes to the same queue, so no launch needs an event.
  void launch(cl_uint step) {
    const size_t buffer = step % buffers.size();
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[buffer]));
    OK(clSetKernelArg(kernel, 1, sizeof step, &step));
    OK(clEnqueueNDRangeKernel(queues[buffer % queues.size()], kernel, 1, nullptr, &kItems, &kItems, 0, nullptr,
                              nullptr));
  }

  void finish() {
    for (cl_command_queue queue : queues) OK(clFinish(queue));
  }

  Case opencl{};
  cl_kernel kernel = nullptr;
  std::vector<cl_mem> buffers;
  std::vector<cl_command_queue> queues;
};

BENCHMARK_DEFINE_F(Calls, set_argument)(benchmark::State& state) {
  cl_uint value = 0;
  while (state.KeepRunning()) {
    ++value;
    OK(clSetKernelArg(kernel, 1, sizeof value, &value));
  }
}
BENCHMARK_REGISTER_F(Calls, set_argument)->Args({1, 1});

BENCHMARK_DEFINE_F(Calls, launch)(benchmark::State& state) {
  cl_uint step = 0;
  while (state.KeepRunning()) {
    launch(++step);
    if (step % (kCommandsPerWait * queues.size()) == 0) finish();
  }
}
BENCHMARK_REGISTER_F(Calls, launch)
    ->ArgNames({"buffers", "queues"})
    ->Args({1, 1})
    ->Args({10'000, 10})
    ->Args({100'000, 10})
    ->Args({10'000, 100})
    ->Iterations(200'000);

BENCHMARK_DEFINE_F(Calls, make_and_release_buffer)(benchmark::State& state) {
  while (state.KeepRunning()) OK(clReleaseMemObject(case_buffer(&opencl, CL_MEM_READ_WRITE, kBytes, nullptr)));
}
BENCHMARK_REGISTER_F(Calls, make_and_release_buffer)
    ->ArgNames({"buffers", "queues"})
    ->Args({10'000, 1})
    ->Args({100'000, 1})
    ->Iterations(200'000);

BENCHMARK_DEFINE_F(Calls, malloc_and_free)(benchmark::State& state) {
  while (state.KeepRunning()) {
    void* block = std::malloc(kBytes);
    benchmark::DoNotOptimize(block);
    std::free(block);
  }
}
BENCHMARK_REGISTER_F(Calls, malloc_and_free)->Args({1, 1});

}  // namespace
