#include "checks/calls/common/arguments.hpp"

#include <algorithm>

#include "common/api/names.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks {
namespace {

constexpr uint64_t kFirstEnumerant = 0x900;

}  // namespace

std::optional<NamedArgument> find_argument(const CallFrame& frame, std::string_view name) {
  const std::span<const ArgumentInfo> arguments = info_of(frame.id).arguments;
  const auto found = std::ranges::find(arguments, name, &ArgumentInfo::name);
  if (found == arguments.end()) return std::nullopt;
  return NamedArgument{found->type, frame.words[found - arguments.begin()]};
}

std::string describe_query(const CallFrame& frame) {
  const NamedArgument name = *find_argument(frame, "param_name");
  return describe_constant(name.type, static_cast<int64_t>(name.value));
}

std::string_view core_enumerant(uint64_t value) {
  if (value < kFirstEnumerant) return {};
  for (const Constant& constant : all_constants()) {
    const bool is_flag = constant.group.ends_with("_flags") || constant.group == "cl_device_type";
    if (!is_flag && constant.value >= 0 && static_cast<uint64_t>(constant.value) == value) return constant.name;
  }
  return {};
}

bool may_be_extension_enumerant(uint64_t value) {
  return value >= kFirstEnumerant && value <= INT32_MAX && core_enumerant(value).empty();
}

bool is_readable(const void* address) { return try_read<char>(address).has_value(); }

std::optional<std::string> read_text(const char* text, size_t limit) {
  std::string copy;
  while (copy.size() < limit) {
    const std::optional<char> letter = try_read<char>(text + copy.size());
    if (!letter) return std::nullopt;
    if (*letter == '\0') break;
    copy.push_back(*letter);
  }
  return copy;
}

}  // namespace clvet::checks
