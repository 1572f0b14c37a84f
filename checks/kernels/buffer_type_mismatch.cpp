#include "checks/kernels/launch_wording.hpp"
#include "checks/kernels/uploaded_type.hpp"
#include "common/base/text.hpp"
#include "layer/model/causes.hpp"
#include "layer/model/inferred_type.hpp"

namespace clvet::checks::buffer_type_mismatch {
namespace {

using inferred_types::InferredType;
using inferred_types::Numbers;

const char* numbers_name(Numbers numbers) {
  return numbers == Numbers::integers ? "int" : numbers == Numbers::floats ? "float" : "double";
}

/// Tells whether the buffer seems to be sized for the elements that a launch uses, as opposed to a large block of which
/// the launch uses a part.
bool was_sized_for(uint64_t reach, uint64_t size, uint64_t element) {
  const uint64_t count = (reach + element - 1) / element;
  return size - reach < element || (count > 2 && size % count == 0 && size / count < 2 * element);
}

void check_size(const Command& command, const Access& access, Findings& found) {
  const TypeInfo& type = command.launch->info().parameters[access.parameter].type;
  const uint64_t size = size_for_kernel(*command.launch, access.parameter);
  if (type.size <= 1 || size % type.size == 0 || !access.memory->is_buffer() || access.certainty < Certainty::some)
    return;
  // pyopencl's pools round sizes up to one less than a round number.
  if ((size + 1) % 4 == 0 && has_frame_provider()) return;
  // Scalars are often read as vectors, with the last few left to other code.
  const bool is_vector = type.lane_size != 0 && type.size > type.lane_size;
  if (is_vector && size % type.lane_size == 0 && !(type.name.ends_with('3') && size % (3 * type.lane_size) == 0))
    return;
  const Launch& launch = *command.launch;
  if (launch.parameter(access.parameter).layout.is_open) return;
  const proof::ArgumentUse& use = launch.verdict->uses[access.parameter];
  const proof::Footprint& footprint = access.writes ? use.written : use.read;
  const uint64_t accessed = launch.access(footprint.site).width;
  const bool through_own_type =
      type.number == NumberKind::other ? footprint.bytes.end > type.size : accessed >= type.lane_size;
  const bool reach_is_known = footprint.certainty >= Certainty::ends || !launch.verdict->faults.empty() ||
                              launch.verdict->unproven_sites.empty();
  if (!through_own_type || !reach_is_known || !was_sized_for(footprint.bytes.end, size, type.size)) return;

  const ObjectRef object{ObjectRef::Kind::parameter, static_cast<uint32_t>(access.parameter)};
  Finding& finding =
      found.add("kernel '{}' takes '{}' as {} of {} each, but its buffer has {}", *launch.kernel->name,
                object_name(launch, object), type.name, counted(type.size, "byte"), counted(size, "byte"));
  locate(finding, launch, launch.parameter(object.index).span, fmt::format("{} each", counted(type.size, "byte")));
  describe_object(finding, launch, object);
  finding
      .detail("{} left over, so the host may lay the elements out differently",
              counted(size % type.size, "byte is", "bytes are"))
      .shares_cause(cause::misread(*access.memory))
      .follows_from(cause::overrun(*access.memory));
  if (type.number == NumberKind::other || is_vector) {
    finding.advise(
        "declare the host's type with cl_ types such as cl_float3, which have the device's size and alignment");
  }
}

bool is_evidence(const InferredType& held, const proof::Footprint& read, const TypeInfo& declared) {
  if (held.kernel != nullptr) return true;
  // The zeros among uploaded numbers could be the very members that the kernel picks out.
  if (declared.size != declared.lane_size && read.at_most < read.bytes.size()) return false;
  return held.shared_with == nullptr ||
         inferred_types::take_sample(held.shared_with, held.bytes.size(), false).numbers == held.sample.numbers;
}

/// Returns true after a finding.
bool check_numbers(const Command& command, const Access& access, const InferredType& held, Findings& found) {
  const proof::Footprint& read = command.launch->verdict->uses[access.parameter].read_first;
  if (held.sample.numbers == Numbers::unknown || read.numeric_site == kNoSite) return false;
  const AccessSite& site = command.launch->program_info().sites[read.numeric_site];
  const Numbers wanted = inferred_types::numbers_of(site.type);
  if (wanted == Numbers::unknown || wanted == held.sample.numbers) return false;
  const Region bytes = Region::of(read.bytes.shifted(access.memory->offset));
  if (!certain_overlap(Region::of(held.bytes), Certainty::all, bytes, read.certainty)) return false;
  if (!is_evidence(held, read, command.launch->info().parameters[access.parameter].type)) return false;

  const Launch& launch = *command.launch;
  const ObjectRef object{ObjectRef::Kind::parameter, static_cast<uint32_t>(access.parameter)};
  const char* actual = numbers_name(held.sample.numbers);
  Finding& finding = found.add("kernel '{}' reads '{}' as {}, but it holds {} values", *launch.kernel->name,
                               object_name(launch, object), site.type.name, actual);
  locate(finding, launch, site.span, "read as " + site.type.name);
  describe_object(finding, launch, object);
  if (held.kernel != nullptr) {
    finding.detail("kernel '{}' last wrote these bytes, as {}", *held.kernel, actual).see("written", held.call_stack);
  } else {
    finding.detail("the first {} bytes that the host gave it make sense only as {}", held.bytes.size(), actual)
        .see("uploaded", held.call_stack);
  }
  finding.advise("nothing converts a buffer's contents; use the same element type on both sides")
      .shares_cause(cause::misread(*access.memory))
      .rank = Rank::cause;
  return true;
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  int previous = -1;
  for (const Access& access : command.accesses) {
    if (access.parameter < 0) continue;
    if (access.parameter != previous) check_size(command, access, found);
    previous = access.parameter;
    const InferredType* held = access.writes ? nullptr : access.storage().attached.find<InferredType>();
    if (held != nullptr && !check_numbers(command, access, *held, found) && held->sample.ordinary.any())
      check_uploaded_type(*command.launch, access, *held, found);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::buffer_type_mismatch
