// A launch that is stored while it is enqueued, and submitted again after the application has moved on.
#include "layer/entry/stored_launch.hpp"

#include <gtest/gtest.h>

#include "layer/model/events.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet {
namespace {

constexpr size_t kItems = 8;
constexpr const char* kSource = R"(
  kernel void add(global int* sums, int amount) { sums[get_global_id(0)] += amount; }
  kernel void add_at(global int* sums, int amount, global const int* places) {
    sums[places[get_global_id(0)]] += amount;
  })";

std::optional<Command> latest_launch;

class StoredLaunch : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    observe<Submitting>([](Submitting& submitting) {
      if (submitting.command.launch) latest_launch = submitting.command;
    });
  }

  void SetUp() override {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device, 0, nullptr);
    const char* source = kSource;
    program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
    ASSERT_EQ(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
  }

  cl_mem buffer_of(std::array<cl_int, kItems> values) {
    return clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr);
  }

  cl_int last_element(cl_mem buffer) {
    cl_int value = -1;
    clEnqueueReadBuffer(queue_, buffer, CL_TRUE, (kItems - 1) * sizeof value, sizeof value, &value, 0, nullptr,
                        nullptr);
    return value;
  }

  /// Adds 5 to `sums` once, and then points the kernel at another buffer and another amount.
  Command launch_and_move_on(cl_kernel kernel, cl_mem sums, cl_mem other) {
    const auto set = [&](cl_mem buffer, cl_int amount) {
      clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
      clSetKernelArg(kernel, 1, sizeof amount, &amount);
    };
    set(sums, 5);
    size_t items = kItems;
    EXPECT_EQ(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
    items = 1;
    set(other, 100);
    return *latest_launch;
  }

  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
};

TEST_F(StoredLaunch, AProvenOneRunsWithItsOwnArgumentsAndRange) {
  cl_mem sums = buffer_of({});
  cl_mem other = buffer_of({});
  const Command stored = launch_and_move_on(clCreateKernel(program_, "add", nullptr), sums, other);

  const uint64_t proven = current_summary().kernels["add"].proven;
  cl_event done = nullptr;
  ASSERT_EQ(submit_stored_launch(stored, {}, &done), CL_SUCCESS);
  ASSERT_EQ(submit_stored_launch(stored, {&done, 1}, nullptr), CL_SUCCESS);
  EXPECT_EQ(last_element(sums), 15);
  EXPECT_EQ(last_element(other), 0);
  EXPECT_EQ(current_summary().kernels["add"].proven, proven + 2);
}

TEST_F(StoredLaunch, AnUnprovenOneRunsAsATwinEachTime) {
  cl_mem sums = buffer_of({});
  cl_mem places = buffer_of({7, 6, 5, 4, 3, 2, 1, 0});
  cl_kernel kernel = clCreateKernel(program_, "add_at", nullptr);
  clSetKernelArg(kernel, 2, sizeof places, &places);
  const Command stored = launch_and_move_on(kernel, sums, buffer_of({}));

  ASSERT_EQ(submit_stored_launch(stored, {}, nullptr), CL_SUCCESS);
  EXPECT_EQ(last_element(sums), 10);
  EXPECT_EQ(current_summary().kernels["add_at"].instrumented, 2U);
}

TEST_F(StoredLaunch, ItIsCheckedAgainstThePresentState) {
  cl_mem sums = buffer_of({});
  cl_kernel kernel = clCreateKernel(program_, "add", nullptr);
  const Command stored = launch_and_move_on(kernel, sums, buffer_of({}));
  clFinish(queue_);
  clReleaseMemObject(sums);

  const uint64_t errors = current_summary().errors;
  EXPECT_EQ(submit_stored_launch(stored, {}, nullptr), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(current_summary().errors, errors + 1);
}

}  // namespace
}  // namespace clvet
