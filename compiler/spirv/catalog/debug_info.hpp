// Reads lines and names from a module's debug information, in the forms of Clang and of DPC++.
#pragma once

#include <functional>

#include "common/kernel/kernel_info.hpp"
#include "compiler/spirv/module/module.hpp"

namespace clvet::compiler::spirv {

/// Gives the text of a source file, or nothing if it cannot be had.
using SourceReader = std::function<std::string(const std::string& path)>;

struct Location {
  Id file = 0;  // an OpString
  uint32_t line = 0;
  uint32_t column = 0;
  bool is_users = false;  // It does not lie in the headers of a compiler or of the system.
};

class DebugInfo {
 public:
  DebugInfo(const Module& module, SourceReader read_source);

  /// Of inlined code, this gives the innermost place that is the user's, if there is one.
  Location location_of(const Instruction& instruction) const;
  /// Gives the name of the source's variable that an id holds or is, or else the id's own name.
  std::string name_of(Id id) const;
  Location declaration_of(Id variable) const;

  /// The span covers the name at the location, with the subscripts or arguments after it.
  SourceSpan span_of(Location location);

 private:
  void read_function(const Function& function);
  const Instruction* debug_instruction(Id id) const;
  uint32_t number(const Instruction& debug, size_t operand) const;
  Location locate(Id source, uint32_t line, uint32_t column) const;
  Location in_users_code(Location innermost, Id inlined_at) const;

  const Module& module_;
  SourceReader read_source_;
  std::unordered_map<const Instruction*, Location> locations_;
  std::unordered_map<Id, const Instruction*> variables_;
  std::map<Id, std::vector<std::string>> lines_;
};

}  // namespace clvet::compiler::spirv
