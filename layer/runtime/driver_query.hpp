// Wraps clGet*Info for clvet's own use, as in query<cl_uint>(driver().clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS).
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "layer/runtime/thread.hpp"

namespace clvet {

/// A lack of resources may pass, and a record with a hole in it would mislead the checks for the object's whole life.
template <class Function, class... Arguments>
bool ask_driver(Function function, Arguments... arguments) {
  constexpr int kMaxAttempts = 8;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const cl_int status = function(arguments...);
    if (status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY) return status == CL_SUCCESS;
  }
  return false;
}

template <class T, class Function, class... Arguments>
std::optional<T> query(Function function, Arguments... arguments) {
  T value{};
  if (!ask_driver(function, arguments..., sizeof value, &value, nullptr)) return std::nullopt;
  return value;
}

/// Returns an empty list when the query fails.
template <class T, class Function, class... Arguments>
std::vector<T> query_list(Function function, Arguments... arguments) {
  size_t size = 0;
  if (!ask_driver(function, arguments..., size_t{0}, nullptr, &size) || size < sizeof(T)) return {};
  std::vector<T> values((size + sizeof(T) - 1) / sizeof(T));
  if (!ask_driver(function, arguments..., size, values.data(), nullptr)) return {};
  return values;
}

template <class Function, class... Arguments>
std::string query_text(Function function, Arguments... arguments) {
  const std::vector<char> text = query_list<char>(function, arguments...);
  return text.empty() ? std::string() : std::string(text.data(), strnlen(text.data(), text.size()));
}

}  // namespace clvet
