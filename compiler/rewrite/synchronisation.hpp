// Works out where a kernel's work-items must meet, and how its async copies are waited for.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>
#include <vector>

#include "compiler/catalog/catalog.hpp"

namespace clvet::compiler {

bool is_barrier(const clang::CallExpr& call);
bool is_async_copy(const clang::CallExpr& call);

/// A function votes if a value that differs within the group can decide whether it reaches a barrier. Each of its
/// meeting points, and each return, then jumps to one shared barrier where the work-items compare places.
struct MeetingPlan {
  llvm::DenseSet<const clang::FunctionDecl*> voting;
  llvm::DenseMap<const clang::Stmt*, const clang::CallExpr*> meetings;  // statement, and the call in it that waits
  llvm::DenseSet<const clang::Stmt*> turns;  // bodies of the loops around meetings, and whatever has a label
  llvm::DenseSet<const clang::CallExpr*> varying_copies;  // whose arguments may differ within the group
};
/// Gives nothing when votes could not be placed without risk to a correct kernel.
std::optional<MeetingPlan> plan_meetings(const Catalog& catalog,
                                         const std::vector<const clang::FunctionDecl*>& functions);

/// An event variable, or an element of an array of them.
struct EventPlace {
  const clang::VarDecl* variable = nullptr;  // null when it is anything else
  const clang::Expr* index = nullptr;
  uint32_t element = 0;  // stands for the index in a list of initialisers
};
EventPlace event_place_of(const clang::Expr* lvalue);
EventPlace first_event_of(const clang::Expr* list);

struct EventPlan {
  llvm::DenseMap<const clang::CallExpr*, EventPlace> results;  // where each copy's event is stored
  llvm::DenseSet<const clang::CallExpr*> discarded;            // copies whose result is not used
  bool traceable = true;  // false when events move between variables, so that any wait may be for any copy
};
EventPlan plan_events(const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace clvet::compiler
