#include "layer/launch/prepared.hpp"

#include <algorithm>
#include <numeric>

#include "layer/launch/plan.hpp"

namespace clvet::launch {
namespace {

constexpr size_t kMostPrepared = 8;
constexpr uint32_t kLongestPause = 255;

bool has_sizes(const std::optional<GivenRange::Sizes>& known, const size_t* given, cl_uint dimensions) {
  if (!known || given == nullptr) return !known && given == nullptr;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    if ((*known)[axis] != given[axis]) return false;
  }
  return true;
}

bool has_range(const GivenRange& known, const call::EnqueueNDRangeKernel& call) {
  return known.dimensions == call.work_dim && has_sizes(known.global, call.global_work_size, call.work_dim) &&
         has_sizes(known.local, call.local_work_size, call.work_dim) &&
         has_sizes(known.offset, call.global_work_offset, call.work_dim);
}

bool is_same_usable_object(const KernelArgument& known, const KernelArgument& given) {
  return known.kind == given.kind && known.object == given.object && known.size == given.size &&
         known.svm_pointer == given.svm_pointer && (!given.object || given.object->usable());
}

/// What the checks say of an address outside any allocation depends on the host's heap.
bool has_unknown_address(const Launch& launch) {
  return std::ranges::any_of(launch.bindings->arguments, [](const KernelArgument& argument) {
    return argument.kind == KernelArgument::Kind::svm && !argument.object;
  });
}

bool can_be_prepared(const Command& command) {
  const Launch& launch = *command.launch;
  return launch.runs && !command.blocking && !command.kernel_has_changed && !command.queue->adopted &&
         !may_need_twin(launch) && !has_unknown_address(launch);
}

std::vector<uint32_t> values_that_matter(const Launch& launch) {
  if (!launch.verdict) return {};
  if (!launch.with_embedded) return launch.model().proof_scalars;
  // The launch has a copy of all of its arguments, some of which hold its pointers.
  std::vector<uint32_t> all(launch.kernel->parameter_count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<const Storage*> storages_of(const Command& command) {
  std::vector<const Storage*> storages;
  storages.reserve(command.accesses.size());
  for (const Access& access : command.accesses) storages.push_back(&access.storage());
  std::ranges::sort(storages);
  storages.erase(std::ranges::unique(storages).begin(), storages.end());
  return storages;
}

}  // namespace

PreparedLaunch::PreparedLaunch(const Command& checked)
    : command(checked),
      fixed_values(values_that_matter(*checked.launch)),
      storages(storages_of(checked)),
      // The others change the table of lanes, or every allocation.
      may_share_state(!checked.queue->timeline.out_of_order && !checked.writes_usm_indirectly) {
  Launch& launch = *command.launch;
  launch.kernel.reset();
  launch.bindings = std::make_shared<const KernelBindings>(*launch.bindings);
  launch.proof_arguments.clear();  // They point into the kernel's bindings.
}

bool PreparedLaunch::is_like(const call::EnqueueNDRangeKernel& call, CallStack place, const Kernel& kernel) const {
  if (command.call_stack != place || command.queue->handle != call.command_queue || !command.queue->usable())
    return false;
  if (!has_range(command.launch->given, call)) return false;
  const std::vector<KernelArgument>& given = kernel.bindings->arguments;
  const std::vector<KernelArgument>& arguments = command.launch->bindings->arguments;
  const auto has_same_bytes = [&](uint32_t index) { return arguments[index].bytes == given[index].bytes; };
  return std::equal(arguments.begin(), arguments.end(), given.begin(), is_same_usable_object) &&
         std::ranges::all_of(fixed_values, has_same_bytes);
}

std::unique_ptr<PreparedLaunch>* PreparedLaunches::find(const call::EnqueueNDRangeKernel& call, CallStack place,
                                                        const Kernel& kernel) {
  for (std::unique_ptr<PreparedLaunch>& each : list) {
    if (!each->is_in_use.load(std::memory_order_acquire) && each->is_like(call, place, kernel)) return &each;
  }
  return nullptr;
}

void prepare(const call::EnqueueNDRangeKernel& call, const Command& command) {
  if (!can_be_prepared(command)) return;
  const Kernel& kernel = *command.launch->kernel;
  auto& all = kernel.attached.get<PreparedLaunches>();
  if (all.launches_to_skip > 0) {
    --all.launches_to_skip;
    return;
  }
  std::unique_ptr<PreparedLaunch>* entry = all.find(call, command.call_stack, kernel);
  if (entry == nullptr && all.list.size() < kMostPrepared) {
    all.list.push_back(std::make_unique<PreparedLaunch>(command));
    return;
  }
  std::unique_ptr<PreparedLaunch>& old = entry != nullptr ? *entry : all.list[all.replaced++ % kMostPrepared];
  if (old->is_in_use.load(std::memory_order_acquire)) return;
  all.pause = old->was_repeated ? 0 : std::min(2 * all.pause + 1, kLongestPause);
  all.launches_to_skip = all.pause;
  old = std::make_unique<PreparedLaunch>(command);
}

}  // namespace clvet::launch
