// Builds OpenCL C text from named pieces.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clvet::compiler {

using Code = std::string;

/// A piece is code, or a value that is written as a literal.
struct Piece {
  // NOLINTBEGIN(google-explicit-constructor): the conversions are the purpose of this type.
  Piece(Code code) : text(std::move(code)) {}
  Piece(const char* code) : text(code) {}
  Piece(bool value) : text(value ? "true" : "false") {}
  Piece(std::integral auto number) : text(std::to_string(number)) {}
  // NOLINTEND(google-explicit-constructor)

  Code text;
};

struct NamedPiece {
  std::string_view name;
  Piece piece;
};

// Both functions take braced lists, which C++ evaluates from left to right. Slots are numbered as they are asked for,
// so with plain arguments their numbers would depend on the compiler that built clvet.

/// Replaces each `$name` of the pattern. The pieces are not searched again, since the user's code may hold a `$`.
/// Throws std::logic_error for a name that has no piece.
Code fill_in(std::string_view pattern, std::initializer_list<NamedPiece> pieces);

/// Gives `function(arguments...)`.
Code call_to(std::string_view function, const std::vector<Piece>& arguments);

/// Gives the statement `function(arguments...);`.
inline Code call_statement(std::string_view function, const std::vector<Piece>& arguments) {
  return call_to(function, arguments) + "; ";
}

/// Gives the statement `type name = value;`.
inline Code declaration(const Code& type, const Code& name, const Code& value) {
  return type + " " + name + " = " + value + "; ";
}

/// Gives a GNU statement expression, which runs the statements and then has the value of `result`.
inline Code statement_expression(const Code& statements, const Code& result) {
  return "({ " + statements + result + "; })";
}

}  // namespace clvet::compiler
