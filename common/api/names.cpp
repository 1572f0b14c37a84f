#include "common/api/names.hpp"

#include <fmt/format.h>

#include <bit>

#include "common/api/opencl.hpp"

namespace clvet {
namespace {

constexpr Constant kConstants[] = {
#include "generated/constant_table.inc"
};

}  // namespace

std::span<const Constant> all_constants() { return kConstants; }

std::string_view constant_name(std::string_view group, int64_t value) {
  for (const Constant& constant : kConstants) {
    if (constant.value == value && constant.group == group) return constant.name;
  }
  return {};
}

std::string describe_constant(std::string_view group, int64_t value) {
  const std::string_view name = constant_name(group, value);
  return name.empty() ? fmt::format("{:#x}", static_cast<uint64_t>(value)) : std::string(name);
}

std::string describe_flags(std::string_view group, uint64_t flags) {
  if (flags == 0) return "0";
  if (const auto whole = constant_name(group, static_cast<int64_t>(flags)); !whole.empty()) return std::string(whole);

  std::string text;
  const auto append = [&text](std::string_view part) { text.append(text.empty() ? "" : " | ").append(part); };
  for (const Constant& constant : kConstants) {
    const auto bit = static_cast<uint64_t>(constant.value);
    if (constant.group != group || !std::has_single_bit(bit) || (flags & bit) == 0) continue;
    append(constant.name);
    flags &= ~bit;
  }
  if (flags != 0) append(fmt::format("{:#x}", flags));
  return text;
}

std::string describe_error(int32_t code) {
  const std::string_view name = constant_name("error", code);
  return fmt::format("{} ({})", name.empty() ? "a vendor's own error code" : name, code);
}

}  // namespace clvet
