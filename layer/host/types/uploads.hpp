// Keeps the scene in which a buffer got its contents, since only a later launch tells which type they should have.
#pragma once

#include <memory>

#include "layer/host/types/scene.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::host {

/// This is attached to a storage. Only the first upload from each place in the application has one.
struct Upload {
  std::shared_ptr<const Scene> scene;
  CallStack call_stack;
};

void install_uploads();

}  // namespace clvet::host
