#include "layer/launch/twin/arguments.hpp"

#include <algorithm>

#include "layer/launch/twin/report.hpp"
#include "layer/launch/twin/substitute.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::twin {
namespace {

// Memory of unknown extent is given one that no access can leave.
constexpr uint64_t kVastDistance = uint64_t{1} << 54;
constexpr uint64_t kBeforeMask = UINT64_MAX >> 8;

uint64_t flags_of(const proof::Argument& argument) {
  return (argument.may_read ? 0 : twin_abi::kNoRead) | (argument.may_write ? 0 : twin_abi::kNoWrite);
}

std::vector<uint64_t> pack_words(const Launch& launch, const TwinSource& twin, const HiddenArguments& hidden) {
  const std::span<const Parameter> parameters = launch.info().declared_parameters();
  const size_t per_object = twin.has_shadows ? twin_abi::kDeepObjectWords : twin_abi::kPlainObjectWords;
  std::vector<uint64_t> words(hidden.launch_words.begin(), hidden.launch_words.end());
  for (size_t i = 0; i < twin.objects.size(); ++i) {
    const bool has_words =
        i < parameters.size() ? twin_abi::has_words(parameters[i].kind) : twin.objects[i].granule != 0;
    if (has_words) words.insert(words.end(), hidden.objects[i].begin(), hidden.objects[i].begin() + per_object);
  }
  return words;
}

}  // namespace

HiddenArguments::HiddenArguments(const Launch& launch, const TwinSource& twin)
    : objects(twin.objects.size()), written(launch.proof_arguments.size()) {
  launch_words[twin_abi::kItemBits] = std::min(item_bits_for(launch.range), twin_abi::kMaxItemBits);
  for (ObjectWords& words : objects) words[twin_abi::kWritten] = twin_abi::kNoShadow;
  for (size_t i = 0; i < launch.kernel->parameter_count; ++i) {
    const proof::Argument& argument = launch.proof_arguments[i];
    const uint64_t before = argument.extent_known ? argument.before - argument.excluded : kVastDistance;
    objects[i][twin_abi::kSize] = before + (argument.extent_known ? argument.size : kVastDistance);
    objects[i][twin_abi::kBeforeAndFlags] = (before & kBeforeMask) | flags_of(argument) << twin_abi::kFlagsShift;
    // A sampler that clvet did not see made is taken to clamp.
    if (launch.info().parameters[i].kind == ParameterKind::sampler)
      objects[i][twin_abi::kSize] = argument.sampler.value_or(UINT32_MAX);
  }
}

cl_int set_arguments(cl_kernel kernel, const Launch& launch, const TwinSource& twin, const HiddenArguments& hidden) {
  cl_int status = set_bindings(kernel, *launch.bindings);
  cl_uint index = launch.kernel->parameter_count;
  const auto append = [&](size_t size, const void* value) {
    if (status == CL_SUCCESS) status = driver().clSetKernelArg(kernel, index++, size, value);
  };
  const auto append_buffer = [&](cl_mem buffer) { append(sizeof buffer, buffer != nullptr ? &buffer : nullptr); };

  append_buffer(hidden.report);
  const std::vector<uint64_t> words = pack_words(launch, twin, hidden);
  append(words.size() * sizeof(uint64_t), words.data());
  if (twin.looks_up_pointers) {
    append_buffer(hidden.allocations ? hidden.allocations->memory.get() : nullptr);
    append_buffer(hidden.amendments.memory.get());
  }
  if (!twin.has_shadows) return status;
  append_buffer(hidden.scratch);
  for (size_t i = 0; i < launch.arguments().size(); ++i) {
    if (twin_abi::has_written_shadow(launch.info().parameters[i])) append_buffer(hidden.written[i]);
  }
  return status;
}

}  // namespace clvet::twin
