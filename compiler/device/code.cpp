#include "compiler/device/code.hpp"

#include <algorithm>
#include <stdexcept>

namespace clvet::compiler {

Code fill_in(std::string_view pattern, std::initializer_list<NamedPiece> pieces) {
  Code code;
  for (size_t sign = pattern.find('$'); sign != std::string_view::npos; sign = pattern.find('$')) {
    code += pattern.substr(0, sign);
    pattern.remove_prefix(sign + 1);
    const std::string_view name = pattern.substr(0, pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
    const auto* named = std::ranges::find(pieces, name, &NamedPiece::name);
    if (named == pieces.end()) throw std::logic_error("a pattern of code has no piece for $" + std::string(name));
    code += named->piece.text;
    pattern.remove_prefix(name.size());
  }
  return code.append(pattern);
}

Code call_to(std::string_view function, const std::vector<Piece>& arguments) {
  Code code = Code(function) + "(";
  for (const Piece& argument : arguments) {
    if (&argument != arguments.data()) code += ", ";
    code += argument.text;
  }
  return code + ")";
}

}  // namespace clvet::compiler
