// Decides which calls would make the driver touch a dead or garbage handle. The wrapper returns the specification's
// error for them, whichever checks are on. Each function gives nothing for a call that can go on.
#pragma once

#include <optional>
#include <span>

#include "layer/model/events.hpp"

namespace clvet::track {

std::optional<cl_int> refusal_of_handles(CallId call, std::span<const HandleUse> handles);
std::optional<cl_int> refusal_of_argument(const ArgumentHandle& argument);

/// A kernel object does not keep its arguments alive.
std::optional<cl_int> refusal_of_launch(const Launch& launch);

// These calls hide a handle in a property list, a descriptor or a pointer.
std::optional<cl_int> refusal(const call::CreateContext& call, const State& state);
std::optional<cl_int> refusal(const call::CreateContextFromType& call, const State& state);
std::optional<cl_int> refusal(const call::CreateImage& call, const State& state);
std::optional<cl_int> refusal(const call::CreateImageWithProperties& call, const State& state);
std::optional<cl_int> refusal(const call::SetKernelArg& call, const State& state);

}  // namespace clvet::track
