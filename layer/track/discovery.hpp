// Makes records of objects from what the driver says about them. Call these with the state unlocked.
#pragma once

#include <memory>

#include "layer/model/state.hpp"

namespace clvet::track {

/// Records an object that the current call has just made.
void add_created(const std::shared_ptr<Object>& object, const char* noun, void* handle);

/// Does the same when the caller holds the lock and has filled in the handle and the call stack.
void add_to(State& state, const std::shared_ptr<Object>& object, const char* noun);

/// Records an object that the current call has just made, asking the driver what it is.
void discover_created(void* handle, ObjectType type);

/// This is the hook for a call of whose result clvet knows only the type.
template <ObjectType Type, class Call>
void discover_result(const Call& /*call*/, typename Call::Result handle) {
  if (handle != nullptr) discover_created(handle, Type);
}

/// Returns the record of a handle that the driver has vouched for, making it if need be, or null if the queries fail.
std::shared_ptr<const Object> known_or_discovered(void* handle, ObjectType type);

template <class T>
std::shared_ptr<const T> known_or_discovered(void* handle) {
  return std::static_pointer_cast<const T>(known_or_discovered(handle, T::kType));
}

/// Records an unknown handle from the application, if it is a driver's object: an extension will have made it.
void adopt_if_genuine(const void* handle, ObjectType type);

/// Gives an object or an SVM allocation the name that findings call it by.
void name_object(const void* handle, std::string name);

}  // namespace clvet::track
