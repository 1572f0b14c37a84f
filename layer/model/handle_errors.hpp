#pragma once

#include "layer/model/events.hpp"

namespace clvet {

/// Returns the specification's error code for a bad handle of this type.
inline cl_int invalid_object_code(ObjectType type) {
  constexpr cl_int kCodes[] = {CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,
                               CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
                               CL_INVALID_PROGRAM,       CL_INVALID_KERNEL,     CL_INVALID_EVENT};
  return kCodes[static_cast<size_t>(type)];
}

inline cl_int invalid_object_code(const HandleUse& use) {
  return use.argument->name == "event_wait_list" ? CL_INVALID_EVENT_WAIT_LIST
                                                 : invalid_object_code(use.argument->object);
}

inline cl_int invalid_object_code(const ArgumentHandle& argument) {
  return argument.expected == ObjectType::queue ? CL_INVALID_DEVICE_QUEUE : invalid_object_code(argument.expected);
}

}  // namespace clvet
