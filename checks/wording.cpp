#include "checks/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/api/names.hpp"
#include "common/base/text.hpp"

namespace clvet::checks {

std::string bytes_text(ByteRange bytes) { return fmt::format("bytes [{}, {})", bytes.begin, bytes.end); }

std::string bytes_within(const Memory& memory, ByteRange in_storage) {
  return bytes_text(in_storage.intersect(memory.bytes()).shifted(-memory.offset));
}

std::string memory_text(const Memory& memory) {
  std::string text = fmt::format("{}: {}", memory.describe(), counted(memory.size, "byte"));
  if (const Memory* source = memory.source()) {
    text += fmt::format(", at offset {} of {}", memory.offset - source->offset, source->describe());
  }
  return text;
}

std::string sizes_text(std::span<const size_t> sizes) { return fmt::format("{}", fmt::join(sizes, " x ")); }

std::string accessed_text(const Command& command, const Access& access) {
  std::string memory = access.memory->describe();
  if (!command.launch || access.parameter < 0) return memory;
  const Parameter* parameter = command.launch->kernel->parameter(access.parameter);
  if (parameter == nullptr) return fmt::format("{} (argument {})", memory, access.parameter);
  return fmt::format("'{}' (argument {}, {})", parameter->name, access.parameter, memory);
}

std::string purpose_text(const Mapping& mapping) {
  return fmt::format("for {} ({})", mapping.writes() ? "writing" : "reading",
                     describe_flags("cl_map_flags", mapping.flags));
}

std::string with_article(std::string_view noun) {
  const bool vowel_sound = std::string_view("aeiouS8").find(noun.front()) != std::string_view::npos;
  return fmt::format("{} {}", vowel_sound ? "an" : "a", noun);
}

}  // namespace clvet::checks
