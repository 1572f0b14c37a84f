#include "layer/launch/canaries.hpp"

#include <algorithm>

#include "layer/launch/twin/arguments.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/report/report.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kPadding = 16384;  // a multiple of every device's alignment for sub-buffers

// As a float or a double this is tiny, so that both adding to it and scaling it change it.
constexpr std::byte kCanary{0xa5};

/// Attached to a context.
struct QueueCount {
  uint32_t made = 0;
  bool has_padded = false;
};

/// A copy must not be told from the buffer: nothing else may reach the same bytes while the kernel runs.
bool can_be_copied(const Memory& memory, const Kernel& kernel) {
  const bool is_aliased = std::ranges::any_of(kernel.arguments, [&](const KernelArgument& other) {
    return other.memory() != nullptr && other.memory() != &memory && other.memory()->storage == memory.storage;
  });
  const bool is_mapped = std::ranges::any_of(memory.storage->mappings, [](const auto& each) { return each->open; });
  return memory.is_buffer() && (memory.flags & CL_MEM_READ_ONLY) == 0 && memory.host_pointer == nullptr &&
         !memory.shared_outside && !is_aliased && !is_mapped;
}

class PaddedRun {
 public:
  PaddedRun(const call::EnqueueNDRangeKernel& call, const Command& command)
      : call_(call), command_(command), context_(*command.queue->context), queue_(command.queue->id()) {}

  /// False when no argument can be padded.
  bool plan() {
    const LockedState state;
    const Kernel& kernel = *command_.launch->kernel;
    auto& queues = context_.attached.get<QueueCount>();
    if (queues.made != 1 || command_.queue->timeline.out_of_order || command_.queue->device->limits.version < 120 ||
        kernel.program().origin == ProgramOrigin::built_in || !can_pass_arguments(kernel, kernel.arguments)) {
      return false;
    }
    *launch_ = {command_.call_stack, command_.launch->kernel, {}};
    given_ = kernel.arguments;
    for (size_t index = 0; index < given_.size(); ++index) {
      const Memory* memory = given_[index].memory();
      const bool is_repeated = std::ranges::count(std::span(given_).first(index), memory, &KernelArgument::memory) > 0;
      if (memory != nullptr && !is_repeated && can_be_copied(*memory, kernel)) {
        launch_->padded.push_back({index, given_[index]});
      }
    }
    queues.has_padded = true;
    return !launch_->padded.empty();
  }

  std::optional<cl_int> enqueue() {
    const Kernel& original = *launch_->kernel;
    const Owned kernel(driver().clCreateKernel(original.program().id(), original.name->c_str(), nullptr));
    Batch batch{.queue = command_.queue, .used = 2 * kPadding * launch_->padded.size()};
    batch.reports = Workspace::make_buffer(context_, batch.used, nullptr);
    if (!kernel || !batch.reports.memory || set_given_arguments(kernel.get(), original, given_) != CL_SUCCESS) {
      return std::nullopt;
    }
    for (const PaddedLaunch::Argument& argument : launch_->padded) {
      if (!substitute(kernel.get(), *argument.given.memory())) return std::nullopt;
    }
    if (driver().clEnqueueNDRangeKernel(queue_, kernel.get(), call_.work_dim, call_.global_work_offset,
                                        call_.global_work_size, call_.local_work_size, 0, nullptr,
                                        call_.event) != CL_SUCCESS) {
      return std::nullopt;
    }
    const cl_int status = copy_back();
    if (status == CL_SUCCESS) keep_padding(std::move(batch));
    return status;
  }

 private:
  cl_int copy(cl_mem from, uint64_t from_offset, cl_mem to, uint64_t to_offset, uint64_t size) const {
    return driver().clEnqueueCopyBuffer(queue_, from, to, from_offset, to_offset, size, 0, nullptr, nullptr);
  }

  bool substitute(cl_kernel kernel, const Memory& memory) {
    cl_mem whole =
        copies_.emplace_back(Workspace::make_buffer(context_, memory.size + 2 * kPadding, nullptr)).memory.get();
    if (whole == nullptr) return false;
    const cl_buffer_region region{kPadding, memory.size};
    cl_mem inner =
        inner_parts_.emplace_back(driver().clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr))
            .get();
    bool done = inner != nullptr;
    for (const uint64_t offset : {uint64_t{0}, kPadding + memory.size}) {
      done = done &&
             driver().clEnqueueFillBuffer(queue_, whole, &kCanary, 1, offset, kPadding, call_.num_events_in_wait_list,
                                          call_.event_wait_list, nullptr) == CL_SUCCESS;
    }
    for (size_t index = 0; index < given_.size() && done; ++index) {
      if (given_[index].memory() == &memory)
        done = driver().clSetKernelArg(kernel, index, sizeof inner, &inner) == CL_SUCCESS;
    }
    return done && copy(memory.id(), 0, whole, kPadding, memory.size) == CL_SUCCESS;
  }

  cl_int copy_back() const {
    for (size_t i = 0; i < copies_.size(); ++i) {
      const Memory& memory = *launch_->padded[i].given.memory();
      const cl_int status = copy(copies_[i].memory.get(), kPadding, memory.id(), 0, memory.size);
      if (status != CL_SUCCESS) return status;
    }
    return CL_SUCCESS;
  }

  void keep_padding(Batch batch) {
    uint64_t place = 0;
    for (const Buffer& whole : copies_) {
      for (const uint64_t offset : {uint64_t{0}, whole.size - kPadding}) {
        cl_event event = nullptr;
        if (driver().clEnqueueCopyBuffer(queue_, whole.memory.get(), batch.reports.memory.get(), offset, place,
                                         kPadding, 0, nullptr, &event) != CL_SUCCESS) {
          return;
        }
        batch.last_event = Owned(event);
        place += kPadding;
      }
    }
    batch.last_position = command_.position;
    batch.padded = std::move(launch_);
    hand_back(std::move(batch));
  }

  const call::EnqueueNDRangeKernel& call_;
  const Command& command_;
  Context& context_;
  cl_command_queue queue_;
  std::unique_ptr<PaddedLaunch> launch_ = std::make_unique<PaddedLaunch>();
  std::vector<KernelArgument> given_;
  std::vector<Buffer> copies_;  // as in PaddedLaunch::padded
  std::vector<Owned<cl_mem>> inner_parts_;
};

/// The bytes from the first that changed to the last.
ByteRange changed_in(std::span<const std::byte> padding) {
  const auto is_changed = [](std::byte value) { return value != kCanary; };
  const auto first = std::ranges::find_if(padding, is_changed);
  if (first == padding.end()) return {};
  const auto last = std::find_if(padding.rbegin(), padding.rend(), is_changed).base();
  return {static_cast<uint64_t>(first - padding.begin()), static_cast<uint64_t>(last - padding.begin())};
}

}  // namespace

std::optional<cl_int> launch_padded(const call::EnqueueNDRangeKernel& call, const Command& command) {
  PaddedRun run(call, command);
  return run.plan() ? run.enqueue() : std::nullopt;
}

void announce_canaries(const PaddedLaunch& launch, std::span<const std::byte> padding) {
  for (const PaddedLaunch::Argument& argument : launch.padded) {
    for (const int64_t start : {-static_cast<int64_t>(kPadding), static_cast<int64_t>(argument.given.memory()->size)}) {
      const ByteRange changed = changed_in(padding.first(kPadding));
      padding = padding.subspan(kPadding);
      if (changed.empty()) continue;
      check_and_report(CanaryChanged{launch, argument, start + static_cast<int64_t>(changed.begin),
                                     start + static_cast<int64_t>(changed.end),
                                     start < 0 ? changed.begin == 0 : changed.end == kPadding});
    }
  }
}

bool count_queue(cl_context context) {
  const LockedState state;
  auto* owner = state->find<Context>(context);
  if (owner == nullptr) return false;
  auto& queues = owner->attached.get<QueueCount>();
  return ++queues.made == 2 && queues.has_padded;
}

}  // namespace clvet::twin
