// Writes new SPIR-V beside that of a module: types, constants and the bodies of functions.
#pragma once

#include <set>

#include "compiler/spirv/module/types.hpp"

namespace clvet::compiler::spirv {

using Words = std::vector<uint32_t>;

void append(Words& to, Code op, const Words& operands);
void append(Words& to, std::span<const uint32_t> words);
/// Gives the operands followed by the text.
Words with_text(Words operands, std::string_view text);

/// Holds what a twin adds to its module outside the functions.
class Declarations {
 public:
  explicit Declarations(const Module& module);

  Id fresh() { return bound_++; }
  Id bound() const { return bound_; }

  /// SPIR-V forbids declaring most types twice, so this gives the module's own if it has one.
  Id type(Code op, const Words& operands = {});
  Id boolean() { return type(Code::OpTypeBool); }
  Id integer(uint32_t bits) { return type(Code::OpTypeInt, {bits, 0}); }
  Id pointer(spv::StorageClass storage, Id to) {
    return type(Code::OpTypePointer, {static_cast<uint32_t>(storage), to});
  }
  Id array(Id element, uint32_t count) { return type(Code::OpTypeArray, {element, constant(integer(32), count)}); }
  Id pointee_of(Id pointer) const { return pointees_.at(pointer); }

  /// The type is boolean, or an integer of 32 or 64 bits.
  Id constant(Id type, uint64_t value);
  Id value(Code op, Id type, const Words& operands = {});
  /// Gives a variable that holds three sizes.
  Id built_in(spv::BuiltIn which, std::string_view name);
  void decorate(Id id, spv::Decoration decoration, const Words& operands);

  std::vector<Id> functions;
  Words annotations;
  Words globals;
  std::map<Id, Id>
      renamed;          // A checked instruction gives its id to a phi, and its decorations follow it to the new one.
  std::set<Id> inputs;  // These built-in variables are used by new code.

 private:
  const Module& module_;
  Id bound_;
  std::map<std::pair<Code, Words>, Id> declared_;
  std::map<Id, Id> pointees_;
  std::map<spv::BuiltIn, Id> built_ins_;
};

class Body;

/// An operand is a value in the function that is being written. Its operators write instructions, and are unsigned.
struct Operand {
  Operand like(uint64_t number) const;
  static Operand like(Operand other) { return other; }
  Operand combine(Code op, Operand other) const;
  Operand compare(Code op, Operand other) const;
  Operand resized(uint32_t bits) const;

  Operand operator+(auto other) const { return combine(Code::OpIAdd, like(other)); }
  Operand operator-(auto other) const { return combine(Code::OpISub, like(other)); }
  Operand operator*(auto other) const { return combine(Code::OpIMul, like(other)); }
  Operand operator/(auto other) const { return combine(Code::OpUDiv, like(other)); }
  Operand operator&(auto other) const { return combine(Code::OpBitwiseAnd, like(other)); }
  Operand operator|(auto other) const { return combine(Code::OpBitwiseOr, like(other)); }
  Operand operator<<(auto other) const { return combine(Code::OpShiftLeftLogical, like(other)); }
  Operand operator>>(auto other) const { return combine(Code::OpShiftRightLogical, like(other)); }
  Operand operator<(auto other) const { return compare(Code::OpULessThan, like(other)); }
  Operand operator<=(auto other) const { return compare(Code::OpULessThanEqual, like(other)); }
  Operand operator>=(auto other) const { return compare(Code::OpUGreaterThanEqual, like(other)); }
  Operand is(auto other) const { return compare(Code::OpIEqual, like(other)); }
  Operand has_any(auto bits) const { return !(*this & bits).is(0); }
  /// Both sides of these two are evaluated.
  Operand operator&&(Operand other) const { return combine(Code::OpLogicalAnd, other); }
  Operand operator||(Operand other) const { return combine(Code::OpLogicalOr, other); }
  Operand operator!() const;
  Operand choose(Operand if_true, auto if_false) const { return select(if_true, if_true.like(if_false)); }
  Operand select(Operand if_true, Operand if_false) const;

  // These are for pointers.
  Operand operator[](uint64_t index) const;
  Operand operator[](Operand index) const;
  Operand load() const;
  void store(Operand value) const;
  void store(uint64_t number) const;
  Operand address() const;

  Body* body = nullptr;
  Id id = 0;
  Id type = 0;
};

/// Writes one function. Its variables may be declared at any time.
class Body {
 public:
  Body(Declarations& declarations, Id id, Id result_type, spv::FunctionControlMask control);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  Operand parameter(Id type, Id id = 0);
  Operand variable(Id type);
  Operand variable(Operand initial);
  /// Gives a pointer to the first of so many 64-bit words.
  Operand words_variable(uint32_t count);
  Operand number(uint64_t value, uint32_t bits = 64);
  Operand truth(bool value);

  Operand compute(Code op, Id type, const Words& operands);
  void act(Code op, const Words& operands = {}) { append(code, op, operands); }
  Operand call(Id function, Id result_type, const std::vector<Operand>& arguments);
  void start_block(Id label);
  void go_to(Id label);
  void give(Operand result);
  /// `then` may end with `give`.
  void when(Operand condition, const std::function<void()>& then);
  void repeat_while(const std::function<Operand()>& condition, const std::function<void()>& round);

  Id block() const { return block_; }
  void finish(Words& functions);

  Declarations& declarations;
  Words variables;
  Words code;

 private:
  Id id_;
  Id result_type_;
  spv::FunctionControlMask control_;
  Words signature_;
  Words parameters_;
  Id entry_;
  Id block_;  // It is 0 after `give`.
};

}  // namespace clvet::compiler::spirv
