#include "common/api/calls.hpp"

#include <array>

#include "common/api/opencl.hpp"

namespace clvet {
namespace {

#include "generated/call_table.inc"

constexpr CallInfo kUnknownExtensionCall{"an extension function", "", 0, {}};
constexpr CallInfo kNoCall{"", "", 0, {}};

}  // namespace

std::span<const CallInfo> all_calls() { return kCalls; }

const CallInfo& info_of(CallId call) {
  const auto index = static_cast<size_t>(call);
  if (index < std::size(kCalls)) return kCalls[index];
  const size_t row = index - static_cast<size_t>(CallId::before_extensions) - 1;
  if (row < std::size(kExtensionCalls)) return kExtensionCalls[row];
  return call == CallId::extension ? kUnknownExtensionCall : kNoCall;
}

std::optional<CallId> find_call(std::string_view name) {
  for (size_t index = 0; index < std::size(kCalls); ++index) {
    if (kCalls[index].name == name) return static_cast<CallId>(index);
  }
  return std::nullopt;
}

std::string_view name_of(ObjectType type) {
  static constexpr std::array<std::string_view, 9> kNames{"platform", "device",  "context", "queue", "memory object",
                                                          "sampler",  "program", "kernel",  "event"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace clvet
