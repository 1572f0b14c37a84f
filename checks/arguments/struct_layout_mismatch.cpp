#include "checks/kernels/launch_wording.hpp"
#include "common/base/text.hpp"
#include "layer/host/types/structs.hpp"
#include "layer/host/types/uploads.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks::struct_layout_mismatch {
namespace {

using host::note_examined;
using host::Scene;
using host::structs_in;
using host::Upload;
using host::was_examined;

/// Describes the bytes that a kernel gets for a parameter of a struct type.
struct Handover {
  const Parameter* parameter = nullptr;  // The kernel keeps it alive.
  std::shared_ptr<const Object> kernel;
  std::shared_ptr<const Scene> scene;
  StackId place = 0;
  std::optional<uint64_t> value_size;  // for an argument that is passed by value
  bool has_several = false;            // elements, so that their size matters
};

void describe_difference(Finding& finding, const StructLayout& kernel, const StructLayout& host,
                         LayoutDifference difference) {
  const auto [mine, theirs] = difference;
  if (mine == nullptr) {
    finding.detail("the members agree, but the kernel's struct has {} and the host's {}", counted(kernel.size, "byte"),
                   host.size);
  } else if (theirs == nullptr) {
    finding.detail("the first difference: the kernel has '{}' at offset {}, where the host has no member", mine->name,
                   mine->offset);
  } else if (mine->offset != theirs->offset) {
    finding.detail("the first difference: '{}' is at offset {} for the kernel, and '{}' at {} for the host", mine->name,
                   mine->offset, theirs->name, theirs->offset);
  } else {
    finding.detail("the first difference: at offset {} the kernel has '{} {}', and the host '{} {}'", mine->offset,
                   mine->type, mine->name, theirs->type, theirs->name);
  }
  finding.detail("the two layouts:\n{}", side_by_side(kernel, &host, mine));
}

/// One struct may be taken for several of another on purpose.
bool may_be_regrouped(const StructLayout& kernel, const StructLayout& host) {
  return kernel.size != host.size && std::max(kernel.size, host.size) % std::min(kernel.size, host.size) == 0;
}

/// Leaves the finding as it is when the host's type is not known, or agrees.
void compare_with_host(Finding& finding, const Handover& handover) {
  const StructLayout& kernel = handover.parameter->layout;
  std::vector<StructLayout> hosts = structs_in(*handover.scene);
  note_examined(handover.parameter, handover.place);
  const auto is_alike = [&](const StructLayout& host) { return are_meant_alike(kernel, host); };
  std::erase_if(hosts, [&](const StructLayout& host) {
    return handover.value_size ? host.size != *handover.value_size : !is_alike(host) && may_be_regrouped(kernel, host);
  });
  if (hosts.empty()) return;

  const bool size_matters = (handover.has_several && !kernel.is_open) || handover.value_size;
  const auto differs = [&](const StructLayout& host) {
    return first_difference(kernel, host, size_matters).has_value();
  };
  if (!std::ranges::all_of(hosts, differs)) return;
  finding.is_tentative = false;

  std::ranges::stable_partition(hosts, is_alike);
  const StructLayout& host = hosts.front();
  const bool is_certain = is_alike(host) || (handover.value_size && host.size != kernel.size);
  finding.message = fmt::format("kernel '{}' and the host lay out '{}' differently, for '{}'", finding.kernel->name,
                                kernel.name, handover.parameter->name);
  finding.details.clear();
  describe_difference(finding, kernel, host, *first_difference(kernel, host, size_matters));
  if (!is_certain) finding.detail("the two types have little in common, so the cast may be meant");
  finding.as(is_certain ? Severity::error : Severity::warning)
      .rule("a kernel gets a struct's bytes as they are, so both sides must put each member in the same place")
      .advise("give both structs the same members in the same order, with cl_ types such as cl_float3 on the host");
}

Finding& add_suspicion(const Kernel& kernel, size_t index, Findings& found) {
  const Parameter& parameter = *kernel.parameter(index);
  Finding& finding =
      found.add("kernel '{}' and the host may disagree on the size of '{}'", *kernel.name, parameter.layout.name);
  finding.in_kernel(kernel, parameter.span, counted(parameter.layout.size, "byte") + " for the kernel")
      .as(Severity::warning)
      .distinguish(std::to_string(index));
  finding.rank = Rank::cause;
  finding.is_tentative = true;
  return finding;
}

/// Returns null if the struct has been examined for this place in the application.
Finding* examine_argument(const Kernel& kernel, size_t index, const void* pointer, Handover handover, Findings& found) {
  handover.parameter = kernel.parameter(index);
  // An interpreter's data has no types in debug information.
  if (has_frame_provider()) return nullptr;
  const bool is_value = handover.parameter->kind == ParameterKind::value;
  if (pointer == nullptr || is_value != handover.value_size.has_value()) return nullptr;
  handover.place = this_thread.frame->native_stack().id;
  if (was_examined(handover.parameter, handover.place)) return nullptr;
  handover.kernel = kernel.shared_from_this();
  handover.scene = std::make_shared<const Scene>(pointer);
  Finding& finding = add_suspicion(kernel, index, found);
  finding.investigate = [handover](Finding& suspicion) { compare_with_host(suspicion, handover); };
  return &finding;
}

void on_set(const call::SetKernelArg& call, const State& state, Findings& found) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  if (!kernel.takes_struct(call.arg_index)) return;
  Finding* finding = examine_argument(kernel, call.arg_index, call.arg_value, {.value_size = call.arg_size}, found);
  if (finding != nullptr)
    finding->shares_cause(cause::garbled_argument(kernel))
        .shares_cause("layout " + kernel.parameter(call.arg_index)->layout.name);
}

template <class Call>
void on_set_svm(const Call& call, const State& state, Findings& found) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  if (!kernel.takes_struct(call.arg_index)) return;
  const Parameter* parameter = kernel.parameter(call.arg_index);
  const std::shared_ptr<const Memory>& memory = state.find_svm(call.arg_value);
  if (memory == nullptr) return;
  const Handover handover{.has_several = memory->size >= 2 * parameter->type.size};
  Finding* finding = examine_argument(kernel, call.arg_index, call.arg_value, handover, found);
  if (finding != nullptr)
    finding->about(*memory).shares_cause(cause::misread(*memory)).shares_cause("layout " + parameter->layout.name);
}

bool is_an_argument(const Launch& launch, uint64_t number) {
  return std::ranges::any_of(launch.proof_arguments, [&](const proof::Argument& argument) {
    uint64_t value = 0;
    const bool is_wide_enough = argument.value.size() == 4 || argument.value.size() == 8;
    if (is_wide_enough) std::memcpy(&value, argument.value.data(), argument.value.size());
    return value == number;
  });
}

/// Returns the size that the struct would have with no padding, and with three lanes in a vector of three.
uint64_t packed_size(const StructLayout& layout) {
  uint64_t size = 0;
  for (const Member& member : layout.members) {
    size +=
        member.type.ends_with('3') && member.size == 4 * uint64_t{member.lane_size} ? member.size / 4 * 3 : member.size;
  }
  return size;
}

/// Returns the size of element with which an overrun buffer would hold just as many as the launch needs.
std::optional<uint64_t> size_that_fits(const Launch& launch, uint32_t index) {
  if (launch.parameter(index).layout.is_open) return std::nullopt;
  const TypeInfo& type = launch.parameter(index).type;
  uint64_t reach = 0;
  for (const proof::Fault& fault : launch.verdict->faults) {
    if (fault.object == ObjectRef{ObjectRef::Kind::parameter, index})
      reach = std::max<int64_t>(reach, fault.reach.value_or(0));
  }
  const uint64_t size = launch.proof_arguments[index].size;
  const uint64_t needed = (reach + type.size - 1) / type.size;
  if (type.number != NumberKind::other || needed < 2 || size % needed != 0) return std::nullopt;
  const uint64_t fitting = size / needed;
  const bool is_packed = fitting == packed_size(launch.parameter(index).layout);
  // A buffer of whole elements may just as well have too few of them, unless the kernel was told that there are more.
  const bool is_near = 2 * fitting > type.size && (size % type.size != 0 || is_an_argument(launch, needed));
  return fitting < type.size && (is_packed || is_near) ? std::optional(fitting) : std::nullopt;
}

void check_buffer(const Launch& launch, uint32_t index, const Memory& memory, Findings& found) {
  const Parameter& parameter = *launch.kernel->parameter(index);
  const proof::ArgumentUse& use = launch.verdict->uses[index];
  const uint64_t reach = std::max(use.read.bytes.end, use.written.bytes.end);
  const Upload* upload = memory.offset == 0 ? memory.storage->attached.find<Upload>() : nullptr;
  if (reach == 0) return;
  if (upload != nullptr && was_examined(&parameter, upload->call_stack.id)) upload = nullptr;
  const std::optional<uint64_t> fitting = size_that_fits(launch, index);
  if (upload == nullptr && !fitting) return;

  Finding& finding = add_suspicion(*launch.kernel, index, found);
  finding.about(memory).shares_cause(cause::misread(memory)).shares_cause("layout " + parameter.layout.name);
  if (fitting) {
    const uint64_t size = size_for_kernel(launch, index);
    finding.is_tentative = false;
    finding
        .detail("the launch needs {} elements of '{}'; {} has {}, which is {} for each, not {}", size / *fitting,
                parameter.name, memory.describe(), counted(size, "byte"), *fitting, parameter.layout.size)
        .detail("the kernel's struct:\n{}", side_by_side(parameter.layout, nullptr, nullptr))
        .advise("compare the struct that sized the buffer with this one; if they agree, give the buffer {} bytes",
                size / *fitting * parameter.layout.size);
  }
  if (upload == nullptr) return;
  const Handover handover{
      &parameter, launch.kernel, upload->scene, upload->call_stack.id, std::nullopt, reach > parameter.layout.size};
  if (upload->call_stack.id != memory.made.id) finding.see("uploaded", upload->call_stack);
  finding.investigate = [handover](Finding& suspicion) { compare_with_host(suspicion, handover); };
}

void on_command(const Command& command, const State& /*state*/, Findings& found) {
  if (!has_verdict(command) || command.launch->kernel->signature == nullptr) return;
  const Launch& launch = *command.launch;
  const std::vector<Parameter>& parameters = launch.kernel->signature->parameters;
  for (uint32_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].layout.members.empty()) continue;
    if (const Memory* memory = launch.arguments()[index].memory()) check_buffer(launch, index, *memory, found);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_set);
  listener.on(on_set_svm<call::SetKernelArgSVMPointer>);
  listener.on(on_set_svm<call::SetKernelArgMemPointerINTEL>);
  listener.on(on_command);
}

}  // namespace clvet::checks::struct_layout_mismatch
