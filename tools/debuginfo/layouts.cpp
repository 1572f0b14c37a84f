#include "tools/debuginfo/layouts.hpp"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>

#include "tools/dwarf/module.hpp"

namespace clvet {
namespace {

// This bounds the walk over debug information that is damaged.
constexpr int kDeepestType = 12;

std::string name_of_type(Dwarf_Die type, int depth = 0) {
  if (const char* name = dwarf_diename(&type)) return name;
  const std::optional<Dwarf_Die> inner = depth < kDeepestType ? type_of(type) : std::nullopt;
  if (!inner) return dwarf_tag(&type) == DW_TAG_union_type ? "union" : "struct";
  std::string name = name_of_type(*inner, depth + 1);
  if (dwarf_tag(&type) == DW_TAG_pointer_type) return name + "*";
  if (dwarf_tag(&type) != DW_TAG_array_type) return name;
  return fmt::format("{}[{}]", name, size_of_type(type) / std::max<uint64_t>(size_of_type(*inner), 1));
}

/// OpenCL's vector types are unions that start with an array `s`, and std::array wraps one array too.
std::optional<Dwarf_Die> wrapped_array(Dwarf_Die type) {
  std::optional<Dwarf_Die> first;
  each_child(type, [&](Dwarf_Die& child) {
    if (!first && dwarf_tag(&child) == DW_TAG_member) first = child;
  });
  const std::string_view name = first && dwarf_diename(&*first) != nullptr ? dwarf_diename(&*first) : "";
  const bool is_vector = name == "s" && dwarf_tag(&type) == DW_TAG_union_type;
  return is_vector || name == "_M_elems" || name == "__elems_" ? type_of(*first) : std::nullopt;
}

void describe_numbers(Dwarf_Die type, Member& member) {
  for (int depth = 0; depth < kDeepestType; ++depth) {
    type = without_typedefs(type);
    const int tag = dwarf_tag(&type);
    if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) {
      const bool floats = number_of(&type, DW_AT_encoding) == DW_ATE_float;
      member.number = floats ? NumberKind::floating : NumberKind::unsigned_integer;
      member.lane_size = size_of_type(type);
      if (number_of(&type, DW_AT_encoding) == DW_ATE_complex_float) member.number = NumberKind::other;
      return;
    }
    const std::optional<Dwarf_Die> element = tag == DW_TAG_array_type ? type_of(type) : wrapped_array(type);
    if (!element) return;
    type = *element;
  }
}

bool add_members(Dwarf_Die type, const std::string& prefix, uint64_t start, int depth, std::vector<Member>& members) {
  bool is_plain = depth < kDeepestType;
  each_child(type, [&](Dwarf_Die& child) {
    if (dwarf_hasattr(&child, DW_AT_bit_size) != 0) is_plain = false;
    const std::optional<uint64_t> offset = offset_of_member(child);
    const std::optional<Dwarf_Die> declared = offset ? type_of(child) : std::nullopt;
    if (!declared || !is_plain || members.size() == StructLayout::kMostMembers) return;
    const char* own_name = dwarf_diename(&child);
    const std::string name = prefix + (own_name != nullptr ? own_name : "");
    const Dwarf_Die inner = without_typedefs(*declared);
    if (is_struct(inner) && !wrapped_array(inner)) {
      is_plain = size_of_type(inner) > 0 &&
                 add_members(inner, own_name != nullptr ? name + "." : prefix, start + *offset, depth + 1, members);
      return;
    }
    Member member{name, name_of_type(*declared), start + *offset, size_of_type(inner)};
    describe_numbers(inner, member);
    if (member.size > 0) members.push_back(std::move(member));
  });
  return is_plain;
}

}  // namespace

std::optional<Dwarf_Die> type_of(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr) return std::nullopt;
  return type;
}

Dwarf_Die without_typedefs(Dwarf_Die type) {
  Dwarf_Die peeled;
  return dwarf_peel_type(&type, &peeled) == 0 ? peeled : type;
}

uint64_t size_of_type(Dwarf_Die type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

bool is_struct(Dwarf_Die type) {
  return dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_class_type;
}

std::optional<uint64_t> offset_of_member(Dwarf_Die& member) {
  if (dwarf_tag(&member) != DW_TAG_member && dwarf_tag(&member) != DW_TAG_inheritance) return std::nullopt;
  Dwarf_Attribute attribute;
  Dwarf_Word offset = 0;
  if (dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &offset) != 0) return std::nullopt;
  return offset;
}

StructLayout layout_of(Dwarf_Die type) {
  StructLayout layout{.name = name_of_type(type), .size = size_of_type(type)};
  if (!is_struct(without_typedefs(type))) {
    Member only{.type = layout.name, .size = layout.size};
    describe_numbers(type, only);
    // Narrower numbers are how bytes are moved.
    if (only.lane_size >= sizeof(uint32_t)) layout.members.push_back(std::move(only));
    layout.is_number = true;
    return layout;
  }
  if (!add_members(without_typedefs(type), "", 0, 0, layout.members)) layout.members.clear();
  std::ranges::stable_sort(layout.members, {}, &Member::offset);
  return layout;
}

}  // namespace clvet
