#include <algorithm>

#include "checks/portability/breaches.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::not_portable::launches {
namespace {

Finding& report_in(const Launch& launch, const Breach& breach, Findings& out) {
  Finding& finding = report(breach, out).in_kernel(*launch.kernel);
  return breach.span.line != 0 ? finding.in_kernel(*launch.kernel, breach.span) : finding;
}

void check_groups(const Launch& launch, Findings& out) {
  const proof::NDRange& range = launch.range;
  if (!range.local_given) return;
  const std::string& name = *launch.kernel->name;
  if (const std::optional<Breach> breach = portability::group_size_breach(name, range.local, target())) {
    Finding& finding = report_in(launch, *breach, out);
    if (launch.target->required_group_size[0] != 0) {
      finding.detail("reqd_work_group_size fixes that size")
          .advise("choose the size by CL_DEVICE_MAX_WORK_GROUP_SIZE, and pass it to the attribute with -D");
    }
  }
  for (size_t axis = 0; axis < range.dimensions && !target().non_uniform_work_group_support.value_or(true); ++axis) {
    if (range.global[axis] % range.local[axis] == 0) continue;
    report_in(launch,
              {Topic::uneven_groups,
               fmt::format("kernel '{}' has a local size of {} that does not divide {}, which {} needs it to", name,
                           range.local[axis], range.global[axis], portability::describe(target())),
               "round the global size up, and let the extra work-items do nothing"},
              out);
  }
}

/// Local memory is mostly in proportion to the group, so a program that adapts the one adapts the other.
bool fits_in_smaller_groups(const Launch& launch, uint64_t own, uint64_t given) {
  const auto& local = launch.range.local;
  const uint64_t items = local[0] * local[1] * local[2];
  const uint64_t allowed = std::min(items, target().max_work_group_size.value_or(items));
  return saturating_add(own, given / items * allowed) <= *target().local_mem_size && allowed < items;
}

void check_local_memory(const Launch& launch, Findings& out) {
  // A driver's own figure includes padding that the target's driver need not have.
  const KernelModel* model = launch.target->model();
  const bool has_source = model != nullptr && !model->program->is_spirv;
  const uint64_t own = has_source ? model->info.own_local_memory : launch.target->own_local_memory;
  uint64_t given = 0;
  for (const KernelArgument& argument : launch.arguments()) {
    if (argument.kind == KernelArgument::Kind::local) given = saturating_add(given, argument.size);
  }
  const auto breach = portability::local_memory_breach(*launch.kernel->name, saturating_add(own, given), target());
  if (!breach) return;
  Finding& finding = report_in(launch, *breach, out);
  finding.detail("its own __local variables take {}, and its arguments {}", counted(own, "byte"), given);
  if (has_asked_about(Topic::group_size) && fits_in_smaller_groups(launch, own, given))
    excuse(finding, "the largest work-group");
}

void check_constant_memory(const Launch& launch, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    const Memory* memory = launch.arguments()[index].memory();
    if (memory == nullptr || !memory->is_buffer() || !kernel.takes_constant_pointer(index)) continue;
    if (memory->size <= target().max_constant_buffer_size.value_or(UINT64_MAX)) continue;
    const Breach breach{Topic::constant_memory,
                        fmt::format("kernel '{}' gets {} for the __constant parameter {}, and {} allows {}",
                                    *kernel.name, counted(memory->size, "byte"), kernel.describe_argument(index),
                                    portability::describe(target()), *target().max_constant_buffer_size),
                        "declare the parameter as '__global const', or choose by CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"};
    report_in(launch, breach, out).about(*memory).distinguish(std::to_string(index));
  }
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch || !command.launch->runs || !command.launch->kernel->selected) return;
  const Launch& launch = *command.launch;
  check_groups(launch, out);
  check_local_memory(launch, out);
  check_constant_memory(launch, out);
  if (const KernelModel* model = launch.target->model()) {
    for (const Breach& breach : portability::signature_breaches(model->info, target())) report_in(launch, breach, out);
  }
}

}  // namespace

void listen(Listener& listener) {
  if (loaded_target().profile) listener.on(on_command);
}

}  // namespace clvet::checks::not_portable::launches
