// Lists the constructs that the catalogue understands. Any other is opaque: it may touch any memory.
#pragma once

#include <clang/AST/Expr.h>

#include <string>

namespace clvet::compiler {

/// Says whether the node itself touches memory only in ways that get a site. Calls are judged apart.
bool is_understood(const clang::Stmt& node);

/// Says what a node does with a child that is an lvalue.
enum class OperandUse : uint8_t {
  modelled,  // The node passes the place on, or it is a load, an assignment or an increment.
  read,      // The node reads the operand, although Clang puts no cast between the two.
  unknown,
};
OperandUse use_of_lvalue_operand(const clang::Stmt& node);

/// Gives text such as "inline assembly" or "the call to __builtin_memcpy".
std::string describe_opaque(const clang::Stmt& node);

}  // namespace clvet::compiler
