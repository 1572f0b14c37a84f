// Keeps objects alive, in the driver and in the state, after the application has released them. Call these with no lock
// held.
#pragma once

#include <memory>
#include <span>

#include "layer/model/object.hpp"

namespace clvet::track {

/// The objects are queues, memory objects, samplers and kernels.
void hold(std::span<const std::shared_ptr<const Object>> objects);
void let_go(std::span<const std::shared_ptr<const Object>> objects);

}  // namespace clvet::track
