#include <array>

#include "common/formats/record.hpp"

namespace clvet {
namespace {

constexpr std::array<std::string_view, 3> kSeverityNames{"note", "warning", "error"};
constexpr std::array<std::string_view, 3> kModeNames{"api", "default", "deep"};

template <class Enum>
std::optional<Enum> enum_named(std::string_view text, const std::array<std::string_view, 3>& names) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index] == text) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Severity severity) { return kSeverityNames[static_cast<size_t>(severity)]; }
std::string_view name_of(Mode mode) { return kModeNames[static_cast<size_t>(mode)]; }
std::optional<Severity> parse_severity(std::string_view text) { return enum_named<Severity>(text, kSeverityNames); }
std::optional<Mode> parse_mode(std::string_view text) { return enum_named<Mode>(text, kModeNames); }

}  // namespace clvet
