// Assembles the device code that stands before the user's in a twin.
#pragma once

#include <cstdint>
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

  /// Gives the numbers of twin_abi.hpp as macros, then the modules, then the definitions.
  Code text() const;

 private:
  std::vector<size_t> modules_;
  std::set<Code> definitions_;
};

}  // namespace clvet::compiler
