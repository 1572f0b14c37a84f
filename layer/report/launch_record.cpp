#include "layer/report/launch_record.hpp"

#include <fmt/ranges.h>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet {
namespace {

constexpr size_t kMostMembersShown = 32;

std::string members_text(const StructLayout& layout, std::span<const std::byte> bytes) {
  std::vector<std::string> members;
  for (const Member& member : std::span(layout.members).first(std::min(layout.members.size(), kMostMembersShown))) {
    // The fourth lane of a vector of three is padding.
    const bool is_triple = member.type.ends_with('3') && member.size == 4 * uint64_t{member.lane_size};
    const auto value = bytes.subspan(member.offset, member.size - (is_triple ? member.lane_size : 0));
    members.push_back(fmt::format("{} = {}", member.name, numbers_text(member.number, member.lane_size, value)));
  }
  if (layout.members.size() > kMostMembersShown) members.emplace_back("...");
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string plain_value_text(const KernelArgument& argument, const Parameter* parameter) {
  if (parameter == nullptr || parameter->type.size != argument.bytes.size()) {
    return numbers_text(NumberKind::other, argument.bytes.size(), argument.value());
  }
  if (!parameter->layout.members.empty()) return members_text(parameter->layout, argument.value());
  return numbers_text(parameter->type.number, parameter->type.lane_size, argument.value());
}

std::string argument_text(const KernelArgument& argument, const Parameter* parameter) {
  using Kind = KernelArgument::Kind;
  if (const Memory* memory = argument.memory()) {
    const uint64_t offset = argument.kind == Kind::svm ? to_word(argument.svm_pointer) - memory->address() : 0;
    return fmt::format("{}{} ({})", memory->describe(), offset != 0 ? fmt::format(" + {}", offset) : "",
                       counted(memory->size, "byte"));
  }
  switch (argument.kind) {
    case Kind::value:
      return plain_value_text(argument, parameter);
    case Kind::object:
      return argument.object->describe();
    case Kind::null:
      return "NULL";
    case Kind::local:
      return counted(argument.size, "byte") + " of local memory";
    case Kind::svm:
      return fmt::format("{}", argument.svm_pointer);
    case Kind::opaque:
      return "set by an extension";
    default:
      return "not set";
  }
}

}  // namespace

LaunchRecord record_of(const Launch& launch) {
  const GivenRange& given = launch.given;
  const auto list = [&](const std::optional<GivenRange::Sizes>& sizes) {
    return std::vector<uint64_t>(given.entries(sizes).begin(), given.entries(sizes).end());
  };
  LaunchRecord record{launch.number, list(given.global), list(given.local), list(given.offset), !given.local};
  record.offset.resize(record.global.size());
  if (const std::optional<std::array<uint64_t, 3>> local = launch.group_size(); local && !given.local) {
    record.local.assign(local->begin(), local->begin() + launch.range.dimensions);
  }
  for (size_t index = 0; index < launch.kernel->parameter_count; ++index) {
    const Parameter* parameter = launch.kernel->parameter(index);
    record.arguments.push_back({parameter != nullptr ? parameter->name : fmt::format("argument {}", index),
                                argument_text(launch.arguments()[index], parameter)});
  }
  return record;
}

}  // namespace clvet
