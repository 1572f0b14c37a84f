// Finds the object of a pointer that was kept in memory or made from an integer, by its address.
#pragma once

#include "compiler/spirv/twin/context.hpp"

namespace clvet::compiler::spirv {

class Lookup {
 public:
  explicit Lookup(Declarations& declarations);

  /// Makes the list of known objects. `given` points to the twin's twin_abi words.
  static Operand begin(Body& body, Operand given, uint32_t most_objects, uint32_t lenient_spaces);
  /// Lists the object that `pointer` has this origin in. `generic` is the same pointer in the generic space.
  static void make_known(Operand known, Operand pointer, Operand generic, const Origin& origin);
  /// Points to the length of the list, which a function restores when its variables end.
  static Operand length(Operand known);

  Origin origin_of(const Context& context, Operand address, AddressSpace space) const;
  /// Gives a better origin for an access that has left the object that was guessed for it, or else the same.
  Origin reconsider(const Context& context, const Origin& origin, Operand address, Operand width, Operand space) const;

  void write_functions(Words& functions) const;

 private:
  void write_find_allocation(Words& functions) const;
  void write_find_nearest(Words& functions) const;
  void write_trace(Words& functions) const;
  Operand find_nearest(const Context& context, Operand address, Operand space) const;

  Declarations& declarations_;
  Id find_allocation_;
  Id find_nearest_;
  Id trace_;
};

}  // namespace clvet::compiler::spirv
