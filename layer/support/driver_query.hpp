// clGet*Info for clvet's own use: query<cl_uint>(driver().clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS).
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "layer/support/thread.hpp"

namespace clvet {

template <class T, class Function, class... Arguments>
std::optional<T> query(Function function, Arguments... arguments) {
  T value{};
  if (function(arguments..., sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

/// Empty when the query fails.
template <class T, class Function, class... Arguments>
std::vector<T> query_list(Function function, Arguments... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS || size < sizeof(T)) return {};
  std::vector<T> values((size + sizeof(T) - 1) / sizeof(T));
  if (function(arguments..., size, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Function, class... Arguments>
std::string query_text(Function function, Arguments... arguments) {
  const std::vector<char> text = query_list<char>(function, arguments...);
  return text.empty() ? std::string() : std::string(text.data(), strnlen(text.data(), text.size()));
}

}  // namespace clvet
