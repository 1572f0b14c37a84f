// Runs Clang on one translation unit, set up as the device's own compiler would be.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/helper_protocol.hpp"
#include "compiler/opencl_c/frontend/token_stream.hpp"
#include "compiler/opencl_c/frontend/unread_functions.hpp"
#include "compiler/opencl_c/frontend/warning_groups.hpp"

namespace llvm {
class Module;
}
namespace clang {
class ASTContext;
}  // namespace clang

namespace clvet::compiler {

class ParsedUnit {
 public:
  /// Parses one of the request's units, again and again until its setup agrees with the driver's answers. Where the
  /// options name no language version, it takes the first in which the source is valid.
  static std::unique_ptr<ParsedUnit> parse(const HelperRequest& request, size_t unit);

  ~ParsedUnit();

  /// Says why none of the unit can be used. It is empty when some can.
  const std::string& failure() const { return failure_; }
  /// These have been left with empty bodies, so no kernel that reaches one of them may be checked.
  const UnreadFunctions& unread_functions() const { return unread_functions_; }
  clang::ASTContext& context() const;
  /// Gives the code of a unit of C++ for OpenCL that has no failure, and null for OpenCL C.
  llvm::Module* code() const;
  const TokenStream& tokens() const { return tokens_; }
  const std::vector<ClangWarning>& warnings() const;
  /// Gives the build option that rules out NaNs and infinities, or nothing.
  std::string finite_math_option() const;
  /// The tree rests on guesses as long as this has open questions.
  UnitReading reading() const;

 private:
  struct Setup;
  class Parse;

  ParsedUnit(const HelperRequest& request, size_t unit, const Setup& setup);

  std::string failure_;
  UnreadFunctions unread_functions_;
  TokenStream tokens_;
  std::unique_ptr<Parse> parse_;
};

/// A linked program has several translation units.
using ParsedProgram = std::vector<std::unique_ptr<ParsedUnit>>;

}  // namespace clvet::compiler
