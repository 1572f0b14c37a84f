// Clang declares a built-in only when it finds nothing else of that name, so one overload in the source hides them all.
// A driver that declares its built-ins in a header keeps them visible.
#pragma once

#include <set>
#include <string>

namespace clang {
class Sema;
class SourceLocation;
}  // namespace clang

namespace clvet::compiler {

/// Gives the names of the source's own functions that built-ins have too. The parser must not have ended yet.
std::set<std::string> overloaded_builtins(clang::Sema& sema);

/// Declares every overload of a built-in at file scope, as a header would.
void declare_builtin(clang::Sema& sema, const std::string& name, clang::SourceLocation location);

}  // namespace clvet::compiler
