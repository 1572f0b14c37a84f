#include "layer/track/refusals.hpp"

#include <algorithm>

#include "layer/model/handle_errors.hpp"
#include "layer/model/memory_flags.hpp"
#include "layer/model/reference_calls.hpp"
#include "layer/model/required_features.hpp"
#include "layer/runtime/property_list.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::track {
namespace {

bool is_dead(const HandleUse& use) {
  return use.status == HandleUse::Status::destroyed && use.tombstone->type == use.argument->object;
}

/// A release of such an object would take a reference that belongs to another object.
bool has_no_reference(const HandleUse& use) { return use.object->references == 0 && !use.object->adopted; }

std::optional<cl_int> refusal_of_platform(const cl_context_properties* properties, const State& state) {
  const auto* handle = reinterpret_cast<const void*>(PropertyList(properties).find(CL_CONTEXT_PLATFORM).value_or(0));
  if (handle == nullptr || state.find<Platform>(handle) != nullptr) return std::nullopt;
  const bool may_be_foreign = state.find_object(handle) == nullptr && state.unmodelled.calls != 0;
  return may_be_foreign ? std::nullopt : std::optional(CL_INVALID_PLATFORM);
}

bool has_bad_source(const cl_image_desc& description, bool has_extension, const State& state) {
  const void* source = description.buffer;
  if (source == nullptr || state.find<Memory>(source) != nullptr) return false;
  const Tombstone* dead = state.find_tombstone(source);
  if (dead != nullptr && dead->type == ObjectType::memory && dead->extension_calls == state.unmodelled.calls) {
    return true;
  }
  // An extension may give the field another meaning, or have made the object out of clvet's sight.
  const bool is_core_type =
      description.image_type >= CL_MEM_OBJECT_IMAGE2D && description.image_type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
  return is_core_type && !has_extension && (state.unmodelled.calls == 0 || !try_read<char>(source));
}

}  // namespace

std::optional<cl_int> refusal_of_handles(CallId call, std::span<const HandleUse> handles) {
  if (const std::optional<cl_int> code = missing_feature_code(call, handles)) return code;
  // A handle that never was an object of the right type decides the error code, ahead of one that is dead.
  const HandleUse* first_dead = nullptr;
  for (const HandleUse& use : handles) {
    if (use.sound() && !(is_release(call) && has_no_reference(use))) continue;
    if (!use.sound() && !is_dead(use)) return invalid_object_code(use);
    if (first_dead == nullptr) first_dead = &use;
  }
  return first_dead != nullptr ? std::optional(invalid_object_code(*first_dead)) : std::nullopt;
}

std::optional<cl_int> refusal_of_argument(const ArgumentHandle& argument) {
  if (argument.use.sound()) return std::nullopt;
  const Parameter* parameter = argument.kernel.parameter(argument.index);
  const bool may_be_null = parameter == nullptr || parameter->kind == ParameterKind::pointer;
  if (argument.use.status == HandleUse::Status::null && may_be_null) return std::nullopt;
  return invalid_object_code(argument);
}

std::optional<cl_int> refusal_of_launch(const Launch& launch) {
  const auto is_destroyed = [](const KernelArgument& argument) {
    return argument.kind == KernelArgument::Kind::object && argument.object->destroyed && !argument.object->adopted;
  };
  return std::ranges::any_of(launch.arguments(), is_destroyed) ? std::optional(CL_INVALID_KERNEL_ARGS) : std::nullopt;
}

std::optional<cl_int> refusal(const call::CreateContext& call, const State& state) {
  return refusal_of_platform(call.properties, state);
}

std::optional<cl_int> refusal(const call::CreateContextFromType& call, const State& state) {
  return refusal_of_platform(call.properties, state);
}

std::optional<cl_int> refusal(const call::CreateImage& call, const State& state) {
  return refusal(call::CreateImageWithProperties{call.context, nullptr, call.flags, call.image_format, call.image_desc},
                 state);
}

std::optional<cl_int> refusal(const call::CreateImageWithProperties& call, const State& state) {
  const std::optional<cl_image_desc> description = try_read<cl_image_desc>(call.image_desc);
  if (!description || !has_bad_source(*description, is_extended(call.flags, call.properties), state))
    return std::nullopt;
  const auto& devices = state.find<Context>(call.context)->devices;
  const bool has_images = std::ranges::any_of(devices, [](const auto& device) { return device->limits.images; });
  return has_images ? CL_INVALID_IMAGE_DESCRIPTOR : CL_INVALID_OPERATION;
}

// Given a handle in place of its address, the driver would take the inside of the object for a handle.
std::optional<cl_int> refusal(const call::SetKernelArg& call, const State& state) {
  if (call.arg_size != sizeof(cl_mem) || state.find<Kernel>(call.kernel)->signature != nullptr) return std::nullopt;
  const Object* object = state.find_object(call.arg_value);
  return object != nullptr && !object->adopted ? std::optional(CL_INVALID_MEM_OBJECT) : std::nullopt;
}

}  // namespace clvet::track
