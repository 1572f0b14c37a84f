// Opens the debug information of a program or a library, and finds the unit and the function around an address.
#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/dwarf/range_index.hpp"

namespace clvet {

class DebugModule {
 public:
  explicit DebugModule(const std::string& path);

  /// Returns null if the file cannot be read.
  Dwfl_Module* handle() const { return module_; }
  std::optional<Dwarf_Die> unit_at(uint64_t offset, Dwarf_Addr& bias);
  std::vector<Dwarf_Die> functions_at(Dwarf_Die* unit, Dwarf_Addr address);

 private:
  using DieIndex = RangeIndex<Dwarf_Die>;

  Dwfl_Module* module_;
  std::optional<DieIndex> units_;
  std::map<Dwarf_Off, DieIndex> functions_;  // by unit
};

/// Returns 0 when the entry lacks the attribute.
Dwarf_Word number_of(Dwarf_Die* entry, unsigned name);

/// Makes the path of one of the unit's files absolute.
std::string source_path(Dwarf_Die* unit, const char* file);

}  // namespace clvet
