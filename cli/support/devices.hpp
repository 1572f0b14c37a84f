// Finds the device that --device names. The command must start without a loader, so it opens one only here.
#pragma once

#include <string>
#include <vector>

#include "generated/dispatch.hpp"

namespace clvet::cli {

/// Throws Misuse, like choose_device.
Dispatch open_loader();

/// Returns an empty list when the query fails.
template <class Value, class Query, class... Subject>
std::vector<Value> queried_list(Query query, Subject... subject) {
  size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<Value> values((size + sizeof(Value) - 1) / sizeof(Value));
  if (values.empty() || query(subject..., size, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Query, class... Subject>
std::string queried_text(Query query, Subject... subject) {
  std::vector<char> text = queried_list<char>(query, subject...);
  text.push_back('\0');
  return text.data();
}

struct FoundDevice {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;
};

/// `wanted` is a part of the name of a device or of its platform. Without it, this takes the device that has exactly
/// the preferred name, or else the first.
FoundDevice choose_device(const Dispatch& cl, const std::string& wanted, const std::string& preferred);

}  // namespace clvet::cli
