// Makes records of objects from what the driver says about them. All of it needs the state unlocked.
#pragma once

#include <memory>

#include "layer/model/state.hpp"

namespace clvet::track {

/// Records an object that the current call has just made.
void add_created(const std::shared_ptr<Object>& object, const char* noun, void* handle);

/// The same when the caller holds the lock and has filled in the handle and the site.
void add_to(State& state, const std::shared_ptr<Object>& object, const char* noun);

/// Records an object that the current call has just made, asking the driver what it is.
void discover_created(void* handle, ObjectType type);

/// The record of a handle that the driver has vouched for, made now if there is none. Null if the queries fail.
std::shared_ptr<Object> known_or_discovered(void* handle, ObjectType type);

template <class T>
std::shared_ptr<T> known_or_discovered(void* handle) {
  return std::static_pointer_cast<T>(known_or_discovered(handle, T::kType));
}

/// Records an unknown handle from the application, if it is a driver's object: an extension will have made it.
void adopt_if_genuine(const void* handle, ObjectType type);

}  // namespace clvet::track
