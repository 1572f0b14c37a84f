#include "layer/launch/twin/canaries.hpp"

#include <algorithm>

#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/substitute.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/model/events/device.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kPadding = 16384;  // a multiple of every device's alignment for sub-buffers

// As a float or a double this is tiny, so that both adding to it and scaling it change it.
constexpr std::byte kCanary{0xa5};

/// This is attached to a context.
struct QueueCount {
  uint32_t made = 0;
  bool has_padded = false;
};

/// The copy must pass for the buffer, so nothing else may reach the same bytes while the kernel runs.
bool can_be_copied(const Memory& memory, std::span<const KernelArgument> arguments) {
  const bool is_aliased = std::ranges::any_of(arguments, [&](const KernelArgument& other) {
    return other.memory() != nullptr && other.memory() != &memory && other.memory()->storage == memory.storage;
  });
  const bool is_mapped = std::ranges::any_of(memory.storage->mappings, [](const auto& each) { return each->open; });
  return memory.is_buffer() && (memory.flags & CL_MEM_READ_ONLY) == 0 && memory.host_pointer == nullptr &&
         !memory.shared_outside && !is_aliased && !is_mapped;
}

class PaddedRun {
 public:
  PaddedRun(const call::EnqueueNDRangeKernel& call, const Command& command, const std::vector<size_t>& padded)
      : call_(call),
        command_(command),
        context_(*command.queue->context),
        queue_(command.queue->id()),
        given_(command.launch->arguments()),
        padded_(padded) {}

  std::optional<cl_int> enqueue() {
    const Owned<cl_kernel> kernel = copy_kernel(*command_.launch);
    Batch batch{.queue = command_.queue};
    batch.reports = Workspace::make_buffer(context_, 2 * kPadding * padded_.size(), nullptr);
    if (!kernel || !batch.reports.memory) return std::nullopt;
    for (const size_t index : padded_) {
      if (!substitute(kernel.get(), *given_[index].memory())) return std::nullopt;
    }
    if (driver().clEnqueueNDRangeKernel(queue_, kernel.get(), call_.work_dim, call_.global_work_offset,
                                        call_.global_work_size, call_.local_work_size, 0, nullptr,
                                        call_.event) != CL_SUCCESS) {
      return std::nullopt;
    }
    const cl_int status = copy_back();
    if (status == CL_SUCCESS) catch_exceptions([&] { keep_padding(std::move(batch)); });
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
      const Memory& memory = *given_[padded_[i]].memory();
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
    batch.padded = std::make_unique<PaddedLaunch>(PaddedLaunch{*command_.launch, padded_});
    return_batch(std::move(batch));
  }

  const call::EnqueueNDRangeKernel& call_;
  const Command& command_;
  const Context& context_;
  cl_command_queue queue_;
  const std::vector<KernelArgument>& given_;
  const std::vector<size_t>& padded_;
  std::vector<Buffer> copies_;  // in the order of `padded_`
  std::vector<Owned<cl_mem>> inner_parts_;
};

/// Returns the bytes from the first that changed to the last.
ByteRange changed_in(std::span<const std::byte> padding) {
  const auto is_changed = [](std::byte value) { return value != kCanary; };
  const auto first = std::ranges::find_if(padding, is_changed);
  if (first == padding.end()) return {};
  const auto last = std::find_if(padding.rbegin(), padding.rend(), is_changed).base();
  return {static_cast<uint64_t>(first - padding.begin()), static_cast<uint64_t>(last - padding.begin())};
}

}  // namespace

std::vector<size_t> arguments_to_pad(const Command& command) {
  const LockedState lock;
  const Launch& launch = *command.launch;
  const Queue& queue = *command.queue;
  auto& queues = queue.context->attached.get<QueueCount>();
  if (queues.made != 1 || queue.timeline.out_of_order || queue.device->limits.version < 120 ||
      launch.kernel->program().origin == ProgramOrigin::built_in || !launch.bindings->can_be_repeated()) {
    return {};
  }
  queues.has_padded = true;

  std::vector<size_t> padded;
  const std::span<const KernelArgument> given = launch.arguments();
  for (size_t index = 0; index < given.size(); ++index) {
    const Memory* memory = given[index].memory();
    const bool is_repeated = std::ranges::count(given.first(index), memory, &KernelArgument::memory) > 0;
    if (memory != nullptr && !is_repeated && can_be_copied(*memory, given)) padded.push_back(index);
  }
  return padded;
}

std::optional<cl_int> enqueue_with_canaries(const call::EnqueueNDRangeKernel& call, const Command& command,
                                            const std::vector<size_t>& padded) {
  return PaddedRun(call, command, padded).enqueue();
}

void check_canaries(const PaddedLaunch& run, std::span<const std::byte> padding) {
  for (const size_t argument : run.padded) {
    const auto size = static_cast<int64_t>(run.launch.arguments()[argument].memory()->size);
    for (const int64_t start : {-static_cast<int64_t>(kPadding), size}) {
      const ByteRange changed = changed_in(padding.first(kPadding));
      padding = padding.subspan(kPadding);
      if (changed.empty()) continue;
      check_and_report(CanaryChanged{.launch = run.launch,
                                     .argument = argument,
                                     .begin = start + static_cast<int64_t>(changed.begin),
                                     .end = start + static_cast<int64_t>(changed.end),
                                     .may_reach_further = start < 0 ? changed.begin == 0 : changed.end == kPadding});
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
