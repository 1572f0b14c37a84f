// Reads the layouts of the host's structs from DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <optional>

#include "common/kernel/struct_layout.hpp"

namespace clvet {

/// Calls `visit` with each child of an entry.
template <class Visit>
void each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// Returns the entry that DW_AT_type names, with its typedefs and qualifiers.
std::optional<Dwarf_Die> type_of(Dwarf_Die& entry);
Dwarf_Die without_typedefs(Dwarf_Die type);

/// Returns 0 for a type that is incomplete.
uint64_t size_of_type(Dwarf_Die type);
bool is_struct(Dwarf_Die type);

/// Returns nothing for a static member, a bit-field, a virtual base, and for what is no member at all.
std::optional<uint64_t> offset_of_member(Dwarf_Die& member);

/// Takes a struct, a number or a vector. The layout has no members if clvet cannot describe all of them.
StructLayout layout_of(Dwarf_Die type);

}  // namespace clvet
