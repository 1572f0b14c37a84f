// Moves code that the passes have written into a function of the twin, which the driver compiles only once.
#pragma once

#include <clang/AST/ASTContext.h>

#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "compiler/device/code.hpp"
#include "compiler/device/library.hpp"

namespace clvet::compiler {

/// Names a variable of the twin that code in a routine uses.
struct RoutineVariable {
  Code type;  // as `portable_type` spells it
  Code name;
  bool is_assigned = false;
};

/// Spells the type of a number, or of a pointer to one, so that it means the same before the user's source as inside
/// it. Gives nothing for any other type.
Code portable_type(clang::QualType type, const clang::ASTContext& context);
Code portable_pointer_to(clang::QualType pointee, AddressSpace space, const clang::ASTContext& context);

/// Gives a statement that does what `statements` do, by one call. They may use `__clv`, the variables, and `result`,
/// which is zero until they assign it. A result without a name is none.
Code call_routine(DeviceLibrary& library, const Code& statements, const std::vector<RoutineVariable>& variables,
                  const RoutineVariable& result);

}  // namespace clvet::compiler
