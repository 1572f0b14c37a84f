// Reads the fields that many calls have in common, found by the names that the Khronos headers give them.
#pragma once

#include <concepts>
#include <span>

#include "layer/model/events.hpp"

namespace clvet {

template <class Call>
bool blocks(const Call& call) {
  if constexpr (requires { call.blocking_read; }) return call.blocking_read != CL_FALSE;
  if constexpr (requires { call.blocking_write; }) return call.blocking_write != CL_FALSE;
  if constexpr (requires { call.blocking_copy; }) return call.blocking_copy != CL_FALSE;
  if constexpr (requires { call.blocking_map; }) return call.blocking_map != CL_FALSE;
  return false;
}

template <class Call>
std::span<const cl_event> wait_list_of(const Call& call) {
  if constexpr (requires { call.event_wait_list; }) {
    if (call.event_wait_list != nullptr) return {call.event_wait_list, call.num_events_in_wait_list};
  }
  return {};
}

template <class Call>
cl_event event_made_by(const Call& call) {
  if constexpr (requires { call.event; }) return call.event != nullptr ? *call.event : nullptr;
  return nullptr;
}

template <class Call>
const char* extension_name_of(const Call& call) {
  if constexpr (std::same_as<Call, call::UnknownExtension>) return call.name;
  return nullptr;
}

/// Provides room for the results that the trackers need although the application did not ask for them.
class SpareOutputs {
 public:
  template <class Call>
  void supply(Call& call, CallFrame& frame) {
    if constexpr (requires { call.errcode_ret; }) supply_one(call.errcode_ret, frame.status);
    if constexpr (std::same_as<Call, call::GetPlatformIDs>) {
      if (call.platforms != nullptr) supply_one(call.num_platforms, count_);
    } else if constexpr (std::same_as<Call, call::GetDeviceIDs>) {
      if (call.devices != nullptr) supply_one(call.num_devices, count_);
    } else if constexpr (std::same_as<Call, call::CreateSubDevices>) {
      if (call.out_devices != nullptr) supply_one(call.num_devices_ret, count_);
    } else if constexpr (std::same_as<Call, call::CreateKernelsInProgram>) {
      if (call.kernels != nullptr) supply_one(call.num_kernels_ret, count_);
    } else if constexpr (requires { call.param_value_size_ret; }) {
      if (call.param_value != nullptr) supply_one(call.param_value_size_ret, size_);
    }
  }

 private:
  template <class Value>
  static void supply_one(Value*& output, Value& spare) {
    if (output == nullptr) output = &spare;
  }

  cl_uint count_ = 0;
  size_t size_ = 0;
};

/// Answers in the driver's place, with the frame's status.
template <class Call>
ResultOf<Call> refuse(const Call& call, const CallFrame& frame) {
  if constexpr (requires { call.errcode_ret; }) {
    if (call.errcode_ret != nullptr) *call.errcode_ret = frame.status;
  }
  if constexpr (std::same_as<ResultOf<Call>, cl_int>) return frame.status;
  return {};
}

/// Puts the result and the status into the frame, and says whether the driver did what was asked.
template <class Call>
bool read_outcome(const Call& call, ResultOf<Call> result, CallFrame& frame) {
  if constexpr (std::is_void_v<typename Call::Result>) {
    return !frame.refused;
  } else {
    frame.result = to_word(result);
    if constexpr (std::same_as<ResultOf<Call>, cl_int>) frame.status = result;
    if constexpr (requires { call.errcode_ret; }) {
      if (call.errcode_ret != nullptr) frame.status = *call.errcode_ret;
    }
    if constexpr (std::same_as<Call, call::SVMAlloc>) return result != nullptr;
    return frame.status == CL_SUCCESS;
  }
}

}  // namespace clvet
