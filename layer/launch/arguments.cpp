#include "layer/launch/arguments.hpp"

#include <algorithm>

#include "layer/runtime/call_frame.hpp"

namespace clvet::track {
namespace {

using Kind = KernelArgument::Kind;

// No type of OpenCL C needs more, and every device aligns its own allocations to at least its widest type.
constexpr uint64_t kFullAlignment = 128;

/// The CLK_ bits of OpenCL C.
uint32_t sampler_bits(const Sampler& sampler) {
  const uint32_t addressing = 2 * (sampler.addressing - CL_ADDRESS_NONE);
  return (sampler.normalized ? 1 : 0) | addressing | (sampler.filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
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
  if (memory.kind == MemoryKind::svm) {
    argument.before = to_word(given.svm_pointer) - to_word(memory.handle);
    argument.size = memory.size - argument.before;
    argument.misalignment = to_word(given.svm_pointer) % kFullAlignment;
  }
}

/// False when the argument is not of the kind, or the size, that the parameter has.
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
        argument.sampler = sampler_bits(static_cast<Sampler&>(*given.object));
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

Region region_of_core(const proof::Box& box, const Memory& memory) {
  if (box.extent[0] == 0) return {};
  const std::array<size_t, 3> origin{box.origin[0], box.origin[1], box.origin[2]};
  const std::array<size_t, 3> extent{box.extent[0], box.extent[1], box.extent[2]};
  const Region region = memory.kind == MemoryKind::image
                            ? memory.image.region(origin.data(), extent.data())
                            : Region::rect(origin.data(), extent.data(), box.pitch[0], box.pitch[1]);
  return region.shifted(memory.offset);
}

void add_footprint(Command& command, const KernelArgument& argument, int index, const proof::Footprint& footprint,
                   bool writes, bool atomic = false) {
  if (footprint.bytes.empty()) return;
  const Memory& memory = *argument.memory();
  ByteRange bytes = footprint.bytes.intersect({0, memory.size});
  if (bytes.empty()) return;
  Certainty certainty = footprint.certainty;
  if (memory.kind == MemoryKind::image) {
    bytes = {0, memory.size};
    certainty = std::min(certainty, Certainty::some);
  }
  // Kernels and the host may share these while a launch runs, and order their accesses with atomics.
  if (memory.kind == MemoryKind::pipe || (memory.flags & CL_MEM_SVM_ATOMICS) != 0) certainty = Certainty::possible;
  command.accesses.push_back({.memory = std::static_pointer_cast<Memory>(argument.object),
                              .region = Region::of(bytes.shifted(memory.offset)),
                              .writes = writes,
                              .certainty = certainty,
                              .parameter = index,
                              .atomic = atomic,
                              .core = region_of_core(footprint.core, memory)});
}

void add_use_by_any_kernel(Command& command, const KernelArgument& argument, int index) {
  const Memory& memory = *argument.memory();
  const ByteRange all{0, memory.size};
  if ((memory.flags & CL_MEM_WRITE_ONLY) != 0)
    return add_footprint(command, argument, index, {all, Certainty::some}, true);
  add_footprint(command, argument, index, {all, Certainty::some}, false);
  if ((memory.flags & CL_MEM_READ_ONLY) == 0) add_footprint(command, argument, index, {all, Certainty::possible}, true);
}

}  // namespace

std::string read_arguments(Launch& launch) {
  const std::vector<Parameter>& parameters = launch.info().parameters;
  static constexpr proof::Argument kBlank;  // copying it is quicker than clearing
  launch.arguments.assign(parameters.size(), kBlank);
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (read_argument(launch.kernel->arguments[index], parameters[index], launch.arguments[index])) continue;
    return launch.kernel->describe_argument(index) + " was not set to a value of its type that clvet could see";
  }
  return {};
}

void add_launch_accesses(const State& state, Command& command) {
  const Launch& launch = *command.launch;
  const Kernel& kernel = *launch.kernel;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const KernelArgument& argument = kernel.arguments[index];
    const Memory* memory = argument.memory();
    if (memory == nullptr || memory->destroyed) continue;
    const size_t before = command.accesses.size();
    if (launch.verdict) {
      const proof::ArgumentUse& use = launch.verdict->uses[index];
      add_footprint(command, argument, static_cast<int>(index), use.read, false, use.only_atomic);
      add_footprint(command, argument, static_cast<int>(index), use.written, true, use.only_atomic);
    } else {
      add_use_by_any_kernel(command, argument, static_cast<int>(index));
    }
    // An allocation must outlive a launch that it is an argument of, touched or not.
    if (memory->kind == MemoryKind::svm && command.accesses.size() == before) {
      add_footprint(command, argument, static_cast<int>(index), {{0, 1}, Certainty::possible}, false);
    }
  }
  for (const void* pointer : kernel.declared_svm) {
    const std::shared_ptr<Memory>& allocation = state.find_svm(pointer);
    if (allocation)
      command.accesses.push_back({allocation, Region::of(allocation->bytes()), true, Certainty::possible});
  }
}

}  // namespace clvet::track
