// Programs, and kernels with their arguments.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "layer/model/memory.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/analysis.hpp"

namespace clvet {

struct KernelTally;

enum class ProgramOrigin : uint8_t { source, binary, intermediate, built_in, linked, unknown };

/// A program on one of its devices.
struct ProgramBuild {
  enum class Status : uint8_t { none, running, failed, succeeded };

  std::shared_ptr<Device> device;
  Status status = Status::none;
  CallId call = CallId::none;  // the last build, compile or link
  CallStack call_stack;
  std::string options;
  std::shared_ptr<const Sources> sources;  // null when clvet never saw them
  std::shared_ptr<Analysis> analysis;      // null without sources, and in `api` mode
};

struct Program : Object {
  static constexpr ObjectType kType = ObjectType::program;
  Program() : Object(kType) {}

  cl_program id() const { return static_cast<cl_program>(handle); }

  /// The entry of this device, or of the one that it is a part of; null when there is neither.
  const ProgramBuild* build_for(const Device& device) const;

  ProgramOrigin origin = ProgramOrigin::unknown;
  std::string source;
  std::vector<ProgramBuild> builds;  // one for each device
};

struct KernelArgument {
  enum class Kind : uint8_t {
    unset,
    value,
    object,  // a memory object, a sampler or a device queue
    null,
    local,
    svm,
    opaque,  // set through an extension
  };

  /// A thread whose value was replaced by another thread's before it launched.
  struct Displaced {
    uint32_t thread;
    CallStack call_stack;
  };

  /// The memory object or SVM allocation, if it is one.
  const Memory* memory() const {
    return object && object->type == ObjectType::memory ? static_cast<const Memory*>(object.get()) : nullptr;
  }
  std::span<const std::byte> value() const { return std::as_bytes(std::span(bytes)); }

  Kind kind = Kind::unset;
  bool launched = false;       // by the thread that set it
  bool passed_checks = false;  // with this very value, so they need not see it again
  uint32_t thread = 0;
  size_t size = 0;                 // as given; for local memory, its size
  std::string bytes;               // as given: the value, or the handle
  std::shared_ptr<Object> object;  // for SVM its allocation, or null when the pointer is in none
  const void* svm_pointer = nullptr;
  CallStack call_stack;
  CallStack previous_stack;
  CallStack failed_stack;  // the latest attempt, if it failed
  cl_int failed_status = CL_SUCCESS;
  std::vector<Displaced> displaced;
};

/// A kernel on one device that its program was built for.
struct KernelTarget {
  std::shared_ptr<Device> device;
  size_t max_group_size = 0;
  std::array<size_t, 3> required_group_size{};
  uint64_t own_local_memory = 0;  // before any argument
  bool uniform_groups = true;     // whether the local size must divide the global size
  std::shared_ptr<Analysis> analysis;
  std::shared_ptr<KernelModel> model;  // null in `api` mode, and when `why_no_model` says why
  std::string why_no_model;
};

/// What is fixed when a kernel is made.
struct KernelFunction {
  const std::string* name = nullptr;  // lives as long as the process
  KernelTally* tally = nullptr;
  bool selected = true;  // by --kernels
  const KernelInfo* signature = nullptr;
  std::vector<KernelTarget> targets;
  std::vector<cl_kernel_arg_address_qualifier> qualifiers;  // from the driver, if it tells and there is no signature
};

/// What the application sets on a kernel.
struct KernelSettings {
  std::vector<KernelArgument> arguments;
  std::vector<const void*> declared_svm;  // by clSetKernelExecInfo
  bool declared_system_svm = false;
  bool reaches_undeclared = false;  // an extension allows it to
};

struct Kernel : Object, KernelFunction, KernelSettings {
  static constexpr ObjectType kType = ObjectType::kernel;
  Kernel() : Object(kType) {}

  cl_kernel id() const { return static_cast<cl_kernel>(handle); }
  Program& program() const { return static_cast<Program&>(*parent); }
  const KernelTarget* target_for(const Device& device) const;

  /// From the source, when every device agrees on the parameters' kinds and sizes; else null.
  const Parameter* parameter(size_t index) const {
    return signature != nullptr && index < arguments.size() ? &signature->parameters[index] : nullptr;
  }

  /// Such as "'points' (argument 0)", or "argument 0" when its name is not known.
  std::string describe_argument(size_t index) const;

  /// Notes that the calling thread sets an argument or launches.
  void note_thread() {
    sole_thread = sole_thread == 0 || sole_thread == thread_number() ? thread_number() : kManyThreads;
  }

  static constexpr uint32_t kManyThreads = UINT32_MAX;
  uint32_t sole_thread = 0;
  uint32_t thread_in_call = 0;  // that is setting an argument now
  CallStack stack_in_call;
};

}  // namespace clvet
