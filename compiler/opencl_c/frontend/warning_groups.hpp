// Lists the groups of Clang's warnings that are nearly always bugs in a kernel.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <array>
#include <string>
#include <string_view>

namespace clvet::compiler {

struct WarningGroup {
  std::string_view name;
  std::string_view advice;
};

inline constexpr std::array kWarningGroups{
    WarningGroup{"uninitialized", "private variables are not zeroed: give it a value where it is declared"},
    WarningGroup{"sometimes-uninitialized", "set the variable on every path, or give it a value where it is declared"},
    WarningGroup{"return-type", "end every path through the function with a return of a value"},
    WarningGroup{"return-stack-address", "return the value, or let the caller pass the memory"},
    WarningGroup{"array-bounds", "indices run from 0 to one less than the length"},
    WarningGroup{"division-by-zero", "check the constant, and the build option that defines it"},
    WarningGroup{"integer-overflow", "make the first operand long or unsigned"},
    WarningGroup{"unsequenced", "change the variable in a statement of its own"},
    WarningGroup{"empty-body", "remove the semicolon, or write {} if nothing is meant to happen"},
    WarningGroup{"unused-comparison", "assign with '='"},
    WarningGroup{"unused-value", "a vector literal starts with its type, as in (float2)(x, y)"},
    WarningGroup{"tautological-overlap-compare", "check whether '&&' and '||' are the right way round"},
    WarningGroup{"xor-used-as-pow", "'^' is exclusive or; write a shift, or the number itself"},
    WarningGroup{"sizeof-array-argument", "an array parameter is a pointer, so pass its length too"},
    WarningGroup{"sizeof-pointer-div", "a pointer does not know the length of its array, so pass that too"},
};

struct ClangWarning {
  const WarningGroup* group = nullptr;
  clang::SourceLocation location;
  std::string message;
};

}  // namespace clvet::compiler
