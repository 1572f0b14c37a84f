// Assembles the device code that stands before the user's in a twin.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/device/code.hpp"

namespace clvet::compiler {

/// Gives the line that defines __CLV_<name> as an unsigned number.
Code macro_definition(std::string_view name, uint32_t value);

class DeviceLibrary {
 public:
  /// Adds compiler/device/<module>.cl after those that are there, unless it is one of them. All modules see the macro
  /// __CLV_HAS_<MODULE>. Throws std::logic_error if there is no such file.
  void require(std::string_view module);
  /// Adds a definition that is made for one type or address space, unless it is there already.
  void add_definition(Code definition) { definitions_.insert(std::move(definition)); }
  /// Gives the name of a function that is not inlined, and adds it unless one with the same text is there.
  Code add_routine(const Code& result_type, const Code& parameters, const Code& body);

  /// Gives the numbers of twin_abi.hpp as macros, then the modules, the definitions and the routines.
  Code text() const;

 private:
  std::vector<size_t> modules_;
  std::set<Code> definitions_;
  std::map<Code, Code> routine_names_;  // by all the rest of the routine
  Code routines_;
};

}  // namespace clvet::compiler
