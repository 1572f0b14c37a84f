// Finds the structs that the variables of a frame hold or point to.
#pragma once

#include <elfutils/libdw.h>

#include "common/kernel/debug_protocol.hpp"

namespace clvet {

/// Adds what is in scope at an address of a function: its own variables, and those of its unit.
void add_routes(Dwarf_Die unit, Dwarf_Die function, Dwarf_Addr address, Dwarf_Addr bias, DebugScope& scope);

}  // namespace clvet
