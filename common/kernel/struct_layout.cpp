#include "common/kernel/struct_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "common/base/text.hpp"

namespace clvet {
namespace {

constexpr size_t kMostRows = 40;

/// Hosts and kernels spell one name in different styles, such as "m_timeStep" and "time_step".
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name.substr(name.starts_with("m_") ? 2 : 0));
  std::erase(plain, '_');
  return plain;
}

std::string plain_type_name(std::string_view name) {
  name.remove_prefix(name.find_last_of(" :") + 1);
  if (name.ends_with("_t") || name.ends_with("_s")) name.remove_suffix(2);
  return plain_name(name);
}

bool is_filler(const Member& member) {
  const std::string name = plain_name(std::string_view(member.name).substr(member.name.rfind('.') + 1));
  constexpr auto kWords =
      std::to_array<std::string_view>({"pad", "unused", "reserved", "dummy", "spare", "align", "filler"});
  return std::ranges::any_of(kWords, [&](std::string_view word) { return name.starts_with(word); });
}

const Member* namesake_of(const Member& member, const StructLayout& other) {
  const auto exact = std::ranges::find(other.members, member.name, &Member::name);
  if (exact != other.members.end()) return &*exact;
  const auto is_alike = [name = plain_name(member.name)](const Member& each) { return plain_name(each.name) == name; };
  const auto alike = std::ranges::find_if(other.members, is_alike);
  return std::ranges::count_if(other.members, is_alike) == 1 ? &*alike : nullptr;
}

const Member* member_at(const StructLayout& layout, uint64_t offset) {
  const auto found = std::ranges::find_if(
      layout.members, [&](const Member& each) { return each.offset <= offset && offset < each.offset + each.size; });
  return found != layout.members.end() ? &*found : nullptr;
}

bool is_raw(const Member& member) {
  return member.number == NumberKind::other || (member.lane_size == 1 && member.size > 1);
}

/// A sign makes no difference, integers may be regrouped, and a host keeps halves in 16-bit integers.
bool hold_alike(const Member& kernel, const Member& host) {
  if (is_raw(kernel) || is_raw(host)) return true;
  const bool kernel_floats = kernel.number == NumberKind::floating && kernel.lane_size != 2;
  const bool host_floats = host.number == NumberKind::floating && host.lane_size != 2;
  if (kernel_floats != host_floats) return false;
  if (kernel.lane_size == host.lane_size) return true;
  const bool is_regrouped = kernel.size > kernel.lane_size || host.size > host.lane_size || kernel.name != host.name;
  return !kernel_floats && is_regrouped;
}

std::string cell_of(const Member* member) { return member != nullptr ? member->type + " " + member->name : ""; }

}  // namespace

bool are_meant_alike(const StructLayout& kernel, const StructLayout& host) {
  if (!host.name.empty() && plain_type_name(kernel.name) == plain_type_name(host.name)) return true;
  const auto shared = static_cast<size_t>(std::ranges::count_if(
      kernel.members, [&](const Member& member) { return namesake_of(member, host) != nullptr; }));
  return shared >= 2 && 2 * shared > kernel.members.size() && 2 * shared > host.members.size();
}

std::optional<LayoutDifference> first_difference(const StructLayout& kernel, const StructLayout& host,
                                                 bool size_matters) {
  const bool is_whole = host.members.size() < StructLayout::kMostMembers;
  for (const Member& member : kernel.members) {
    if (is_filler(member)) continue;
    const Member* namesake = namesake_of(member, host);
    if (namesake != nullptr && namesake->offset != member.offset) return LayoutDifference{&member, namesake};
    const Member* there = member_at(host, member.offset);
    // The host may give an open array no elements, or leave it out.
    if (there == nullptr && kernel.is_open && &member == &kernel.members.back()) continue;
    // A member that only the kernel has is the difference, rather than those that it pushes along.
    const Member* displaced = namesake == nullptr && there != nullptr ? namesake_of(*there, kernel) : nullptr;
    if (displaced != nullptr && displaced->offset != there->offset) return LayoutDifference{&member, there};
    if (there == nullptr ? is_whole : !is_filler(*there) && !hold_alike(member, *there))
      return LayoutDifference{&member, there};
  }
  if (size_matters && kernel.size != host.size) return LayoutDifference{};
  return std::nullopt;
}

std::string side_by_side(const StructLayout& kernel, const StructLayout* host, const Member* marked) {
  std::map<uint64_t, std::array<const Member*, 2>> rows;
  for (const Member& member : kernel.members) rows[member.offset][0] = &member;
  if (host != nullptr) {
    for (const Member& member : host->members) rows[member.offset][1] = &member;
  }
  const std::string heading = fmt::format("kernel: {}, {}", kernel.name, counted(kernel.size, "byte"));
  size_t width = heading.size();
  for (const Member& member : kernel.members) width = std::max(width, cell_of(&member).size());

  std::string table = fmt::format("offset  {:<{}}", heading, host != nullptr ? width : 1);
  if (host != nullptr) table += fmt::format("    host: {}, {}", host->name, counted(host->size, "byte"));
  auto row = rows.begin();
  if (marked != nullptr) {
    const auto before = static_cast<size_t>(std::distance(row, rows.find(marked->offset)));
    std::advance(row, before - std::min(before, kMostRows / 2));
  }
  for (size_t count = 0; row != rows.end() && count < kMostRows; ++row, ++count) {
    const auto& [offset, members] = *row;
    const std::string line = fmt::format("{:>6}  {:<{}}  {} {}", offset, cell_of(members[0]), width,
                                         marked != nullptr && members[0] == marked ? '!' : ' ', cell_of(members[1]));
    table += '\n' + line.substr(0, line.find_last_not_of(' ') + 1);
  }
  return row == rows.end() ? table : table + "\n   ...";
}

}  // namespace clvet
