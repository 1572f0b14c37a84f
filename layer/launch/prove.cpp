#include "layer/launch/prove.hpp"

#include <algorithm>
#include <cstring>

#include "common/kernel/sampler_bits.hpp"
#include "layer/launch/limits.hpp"
#include "layer/model/addresses.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::launch {
namespace {

using Kind = KernelArgument::Kind;

// No type of OpenCL C needs more, and every device aligns its own allocations to at least its widest type.
constexpr uint64_t kFullAlignment = 128;

uint32_t bits_of(const Sampler& sampler) {
  using namespace sampler_bits;
  // The host's constants and those of OpenCL C list the addressing modes in the same order.
  const uint32_t addressing = kAddressClampToEdge * (sampler.addressing - CL_ADDRESS_NONE);
  const uint32_t filter = sampler.filter == CL_FILTER_LINEAR ? kFilterLinear : kFilterNearest;
  return (sampler.normalized ? kNormalizedCoordinates : 0) | addressing | filter;
}

void read_memory(const KernelArgument& given, const Memory& memory, proof::Argument& argument) {
  argument.may_read = (memory.flags & CL_MEM_WRITE_ONLY) == 0;
  argument.may_write = (memory.flags & CL_MEM_READ_ONLY) == 0;
  argument.size = memory.size;
  argument.alignment = kFullAlignment;
  // The application answers for the alignment of its own memory, even where the driver works on a copy.
  argument.misalignment = to_word(memory.host_pointer) % kFullAlignment;
  if (memory.kind == MemoryKind::image) {
    argument.image_extent = memory.image.extent;
    argument.extent_known = !memory.image.mipmapped;
  }
  if (given.kind == Kind::svm) {
    argument.before = to_word(given.svm_pointer) - memory.address();
    argument.size = memory.size - argument.before;
    argument.misalignment = to_word(given.svm_pointer) % kFullAlignment;
  }
}

/// Returns false when the argument is not of the kind, or the size, that the parameter has.
bool read_argument(const KernelArgument& given, const Parameter& parameter, proof::Argument& argument) {
  if (parameter.kind == ParameterKind::value) {
    if (given.bytes.size() < parameter.type.size) return false;
    argument.value = given.value().first(parameter.type.size);
    return true;
  }
  const Memory* memory = given.memory();
  if (memory != nullptr) {
    read_memory(given, *memory, argument);
    return (memory->kind == MemoryKind::image) == (parameter.kind == ParameterKind::image);
  }
  argument.alignment = kFullAlignment;
  switch (given.kind) {
    case Kind::object:
      if (given.object->type == ObjectType::sampler)
        argument.sampler = bits_of(static_cast<const Sampler&>(*given.object));
      return true;
    case Kind::local:
      argument.size = given.size;
      argument.alignment = 0;
      return true;
    case Kind::null:
      return parameter.kind == ParameterKind::pointer;
    case Kind::svm:
    case Kind::opaque:
      argument.extent_known = given.kind == Kind::svm && given.svm_pointer == nullptr;
      return parameter.kind == ParameterKind::pointer;
    default:
      return false;
  }
}

/// A pointer into memory that is unknown, freed or not declared is left to the twin, which says what is wrong with it.
KernelArgument embedded_argument(const State& state, const KernelBindings& bindings, Embedding place) {
  const KernelArgument& holder = bindings.arguments[place.parameter];
  KernelArgument argument{.kind = Kind::opaque, .call_stack = holder.call_stack};
  if (holder.bytes.size() < place.offset + sizeof(void*)) return argument;
  std::memcpy(static_cast<void*>(&argument.svm_pointer), holder.bytes.data() + place.offset, sizeof(void*));
  if (argument.svm_pointer == nullptr) argument.kind = Kind::null;
  const std::optional<ResolvedAddress> found = resolve_address(state, bindings, to_word(argument.svm_pointer));
  if (!found || !found->is_declared) return argument;
  argument.kind = Kind::svm;
  argument.object = share(*found->memory);
  return argument;
}

void add_embedded_arguments(Launch& launch) {
  const std::span embedded = std::span(launch.info().parameters).subspan(launch.kernel->parameter_count);
  if (embedded.empty()) return;
  auto all = std::make_shared<std::vector<KernelArgument>>(launch.bindings->arguments);
  const LockedState state;
  for (const Parameter& each : embedded)
    all->push_back(embedded_argument(*state, *launch.bindings, each.embedding.value()));
  launch.with_embedded = std::move(all);
}

OrUnchecked<std::shared_ptr<const proof::Verdict>> find_verdict(Launch& launch) {
  using enum Unchecked::Cause;
  if (settings().mode == Mode::api) return Unchecked{api_mode};
  if (!launch.kernel->selected) return Unchecked{not_selected};
  if (!launch.runs) return Unchecked{malformed_range};
  if (const auto* reason = std::get_if<Unchecked>(&launch.target->model_or_reason)) return *reason;

  add_embedded_arguments(launch);
  const std::vector<Parameter>& parameters = launch.info().parameters;
  static constexpr proof::Argument kBlank;  // copying it is quicker than clearing
  launch.proof_arguments.assign(parameters.size(), kBlank);
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (!read_argument(launch.arguments()[index], parameters[index], launch.proof_arguments[index])) {
      return Unchecked{argument_not_seen, launch.kernel->describe_argument(index)};
    }
  }
  if (has_limits.load(std::memory_order_relaxed)) apply_limits(launch);
  return launch.model().prove(launch.range, launch.proof_arguments);
}

}  // namespace

void prove(Launch& launch) {
  assert_no_lock_held();
  launch.with_embedded.reset();
  launch.limits.reset();
  auto found = find_verdict(launch);
  if (auto* reason = std::get_if<Unchecked>(&found)) {
    launch.no_verdict = std::move(*reason);
  } else {
    launch.verdict = std::get<std::shared_ptr<const proof::Verdict>>(std::move(found));
  }
}

}  // namespace clvet::launch
