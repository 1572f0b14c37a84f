#include "layer/entry/mutable_dispatch.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "layer/entry/recording.hpp"
#include "layer/launch/prove.hpp"
#include "layer/launch/snapshot.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/kernels.hpp"
#include "layer/track/refusals.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet {
namespace {

// Debian 12's headers have the structures of an earlier version.
constexpr cl_uint kDispatchConfigType = 0;

/// Stands for both cl_mutable_dispatch_arg_khr and cl_mutable_dispatch_exec_info_khr.
struct Setting {
  cl_uint index_or_name;
  size_t size;
  const void* value;
};

struct DispatchConfig {
  const void* command;
  cl_uint argument_count;
  cl_uint svm_argument_count;
  cl_uint exec_info_count;
  cl_uint work_dim;
  const Setting* arguments;
  const Setting* svm_arguments;
  const Setting* exec_infos;
  const size_t* global_work_offset;
  const size_t* global_work_size;
  const size_t* local_work_size;
};

std::span<const Setting> settings_of(const Setting* list, cl_uint count) { return {list, list != nullptr ? count : 0}; }

/// An entry is null where it is of a type that clvet does not know.
std::vector<const DispatchConfig*> configs_of(const call::UpdateMutableCommandsKHR& call) {
  std::vector<const DispatchConfig*> configs;
  if (call.configs == nullptr || call.config_types == nullptr) return configs;
  for (cl_uint index = 0; index < call.num_configs; ++index) {
    const bool is_known = call.config_types[index] == kDispatchConfigType;
    configs.push_back(is_known ? static_cast<const DispatchConfig*>(call.configs[index]) : nullptr);
  }
  return configs;
}

/// Checks the new arguments as clSetKernelArg would be checked, and returns the status with which to refuse them.
std::optional<cl_int> check_config(const DispatchConfig& config, const Kernel& kernel) {
  Findings found;
  std::optional<cl_int> refusal;
  {
    const LockedState state;
    for (const Setting& each : settings_of(config.arguments, config.argument_count)) {
      const call::SetKernelArg set{kernel.id(), each.index_or_name, each.size, each.value};
      if (const std::optional<ArgumentHandle> handle = track::handle_in_argument(*state, set)) {
        if (!refusal) refusal = track::refusal_of_argument(*handle);
        run_checks(*handle, *state, found);
      }
      run_checks(set, *state, found);
      run_checks(ArgumentValue{kernel, set}, *state, found);
    }
  }
  if (!refusal) refusal = found.refusal();
  report(found);
  return refusal;
}

void apply_settings(const DispatchConfig& config, const Kernel& kernel, KernelBindings& bindings, const State& state) {
  const CallStack call_stack = this_thread.frame->call_stack();
  for (const Setting& each : settings_of(config.arguments, config.argument_count)) {
    if (each.index_or_name >= kernel.parameter_count) continue;
    KernelArgument& argument = bindings.arguments[each.index_or_name];
    argument = track::argument_from(state, kernel, {kernel.id(), each.index_or_name, each.size, each.value});
    argument.call_stack = call_stack;
  }
  for (const Setting& each : settings_of(config.svm_arguments, config.svm_argument_count)) {
    if (each.index_or_name >= kernel.parameter_count) continue;
    KernelArgument& argument = bindings.arguments[each.index_or_name];
    // USM is updated through this list too, and keeps the function that set it first.
    const bool was_usm = argument.setter.call == CallId::SetKernelArgMemPointerINTEL;
    argument = track::argument_from(state, each.value, was_usm ? argument.setter : KernelArgument::Setter{});
    argument.call_stack = call_stack;
  }
  for (const Setting& each : settings_of(config.exec_infos, config.exec_info_count)) {
    track::apply_exec_info({kernel.id(), each.index_or_name, each.size, each.value}, bindings);
  }
}

/// Proves the command's launch again, and puts it into its buffer.
void store_changed(const void* command_buffer, size_t index, StoredCommand& command) {
  Launch& launch = *command.launch;
  launch.verdict = nullptr;
  launch.no_verdict = std::nullopt;
  launch::prove(launch);
  list_objects(command, *LockedState());
  track::replace_command(command_buffer, index, command);
}

void apply_config(const void* command_buffer, const DispatchConfig* config) {
  auto found = config != nullptr ? track::find_mutable_command(command_buffer, config->command) : std::nullopt;
  if (!found) {
    track::note_unknown_update(command_buffer);
    return track::note_unmodelled_call(name_of(CallId::UpdateMutableCommandsKHR));
  }
  Launch& launch = *found->command.launch;
  const auto bindings = std::make_shared<KernelBindings>(*launch.bindings);
  this_thread.frame->call_stack();  // Unwinding is slow, so it is done before the lock is taken.
  apply_settings(*config, *launch.kernel, *bindings, *LockedState());
  launch.bindings = bindings;
  launch::change_range(launch, config->global_work_offset, config->global_work_size, config->local_work_size);
  store_changed(command_buffer, found->index, found->command);
}

/// Returns null if every address still leads to the memory that it led to before.
std::shared_ptr<KernelBindings> rebound(const KernelBindings& old) {
  std::shared_ptr<KernelBindings> bindings;
  const LockedState state;
  for (size_t index = 0; index < old.arguments.size(); ++index) {
    const Memory* present = track::successor_of(old.arguments[index], *state);
    if (present == nullptr) continue;
    if (!bindings) bindings = std::make_shared<KernelBindings>(old);
    bindings->arguments[index].object = share(*present);
  }
  return bindings;
}

}  // namespace

cl_int update_commands(call::UpdateMutableCommandsKHR call, const Dispatch& next) {
  std::optional<cl_int> refusal;
  catch_exceptions([&] {
    for (const DispatchConfig* config : configs_of(call)) {
      if (config == nullptr || refusal) continue;
      const auto found = track::find_mutable_command(call.command_buffer, config->command);
      if (found) refusal = check_config(*config, *found->command.launch->kernel);
    }
  });
  const cl_int status = refusal ? *refusal : call.forward(next);
  if (status != CL_SUCCESS) return status;
  catch_exceptions([&] {
    for (const DispatchConfig* config : configs_of(call)) apply_config(call.command_buffer, config);
  });
  return status;
}

void rebind_addresses(const void* command_buffer, CommandBuffer& buffer) {
  for (size_t index = 0; index < buffer.commands.size(); ++index) {
    const StoredCommand& old = *buffer.commands[index];
    const std::shared_ptr<KernelBindings> bindings = old.launch ? rebound(*old.launch->bindings) : nullptr;
    if (!bindings) continue;
    const auto command = std::make_shared<StoredCommand>(old);
    command->launch->bindings = bindings;
    store_changed(command_buffer, index, *command);
    buffer.commands[index] = command;
  }
}

}  // namespace clvet
