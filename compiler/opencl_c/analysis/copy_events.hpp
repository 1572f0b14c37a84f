// Works out which variable holds the event of each async copy, so that a wait can be matched with its copies.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// Names an event variable, or an element of an array of them.
struct EventLocation {
  const clang::VarDecl* variable = nullptr;  // null when it is anything else
  const clang::Expr* index = nullptr;
  uint32_t element = 0;  // stands for the index in a list of initialisers
};
EventLocation event_location_of(const clang::Expr* lvalue);
EventLocation first_event_of(const clang::Expr* list);

struct EventPlan {
  llvm::DenseMap<const clang::CallExpr*, EventLocation> results;  // where each copy's event is stored
  llvm::DenseSet<const clang::CallExpr*> discarded;               // copies whose result is not used
  bool traceable = true;  // false when events move between variables, so that any wait may be for any copy
};
EventPlan plan_events(const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace clvet::compiler
