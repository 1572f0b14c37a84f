#include "compiler/opencl_c/rewrite/routines.hpp"

#include <clang/Basic/CharInfo.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"

namespace clvet::compiler {
namespace {

Code with_names_replaced(const Code& code, const std::map<Code, Code>& names) {
  const auto is_letter = [](char letter) { return clang::isAsciiIdentifierContinue(letter); };
  Code replaced;
  for (auto at = code.begin(); at != code.end();) {
    const auto end = is_letter(*at) ? std::find_if_not(at, code.end(), is_letter) : at + 1;
    const Code word(at, end);
    const auto name = names.find(word);
    replaced += name == names.end() ? word : name->second;
    at = end;
  }
  return replaced;
}

struct Passing {
  Code parameter;
  Code argument;
  Code use;  // stands for the variable inside the routine
};

Passing passing_of(const RoutineVariable& variable, const Code& name) {
  if (variable.is_assigned) return {"__private " + variable.type + "* " + name, "&" + variable.name, "(*" + name + ")"};
  // A driver may take a pointer for generic that the kernel's version of the language makes private.
  if (variable.type.ends_with('*'))
    return {variable.type + " " + name, "(" + variable.type + ")" + variable.name, name};
  if (variable.type != "__clv_object") return {variable.type + " " + name, variable.name, name};
  return {call_to("__CLV_OBJECT_PARAMETERS", {name}), call_to("__clv_object_arguments", {variable.name}),
          call_to("__clv_passed_object", {name})};
}

}  // namespace

Code portable_type(clang::QualType type, const clang::ASTContext& context) {
  if (type->isPointerType())
    return portable_pointer_to(type->getPointeeType(), space_of(type->getPointeeType()), context);
  // A value of type half needs a pragma.
  const Code name = number_type_name(type, context);
  return name.starts_with("half") ? "" : name;
}

Code portable_pointer_to(clang::QualType pointee, AddressSpace space, const clang::ASTContext& context) {
  const Code name = number_type_name(pointee, context);
  // A typedef can lower the alignment.
  if (name.empty() || context.getTypeAlign(pointee) < context.getTypeAlign(pointee.getCanonicalType())) return "";
  return fmt::format("{}{}{} {}*", pointee.isConstQualified() ? "const " : "",
                     pointee.isVolatileQualified() ? "volatile " : "", space_keyword(space), name);
}

// The variables are renamed by their positions, so that all accesses of one form come to the same text.
Code call_routine(DeviceLibrary& library, const Code& statements, const std::vector<RoutineVariable>& variables,
                  const RoutineVariable& result) {
  std::map<Code, Code> names;
  Code parameters = "__CLV_CONTEXT";
  std::vector<Piece> arguments{"__clv"};
  for (const RoutineVariable& variable : variables) {
    const Passing passing = passing_of(variable, fmt::format("__clv_x{}", arguments.size()));
    parameters += ", " + passing.parameter;
    arguments.emplace_back(passing.argument);
    names[variable.name] = passing.use;
  }
  if (result.name.empty()) {
    return call_statement(library.add_routine("void", parameters, with_names_replaced(statements, names)), arguments);
  }
  names[result.name] = "__clv_result";
  const Code body =
      declaration(result.type, "__clv_result", "0") + with_names_replaced(statements, names) + "return __clv_result; ";
  return result.name + " = " + call_statement(library.add_routine(result.type, parameters, body), arguments);
}

}  // namespace clvet::compiler
