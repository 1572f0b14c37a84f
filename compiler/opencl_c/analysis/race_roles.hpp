// Works out what the race check must know of each access to judge a conflict.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// No role names a kind of lock. Each one follows from the flow of values and of control.
struct RaceRoles {
  bool observes = false;  // It is a poll, or an atomic whose result is used.
  bool acquired = false;  // An observed value can decide whether, when or where it happens.
  bool released = false;  // It is a signal, or one can follow it.
  bool signals = false;   // It is an atomic that writes, or a plain store that stands in for one.
  bool polls = false;     // It stands in for an atomic load, which OpenCL C 1.x lacks.
  bool guesses = false;   // It is a plain read, and an atomic that compares can follow it. A stale value does no harm.

  bool at_any_group_size = false;           // The work-item would make this access under any local size.
  bool at_any_group_size_if_first = false;  // That holds for the first work-item of a group, whose local id stays 0.
};

struct KernelRaceRoles {
  llvm::DenseMap<uint32_t, RaceRoles> by_site;
  bool atomics_span_groups = false;  // Some observation can see what another work-group did.
  bool observes_unseen = false;      // A work-item can learn a result with no observation or barrier of its own.
};

KernelRaceRoles find_race_roles(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

/// Says whether the kernel shows no sign of another way to order accesses, such as a lock, a flag or lock-step.
bool is_ordered_only_by_barriers(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

/// Gives the argument that is an atomic's memory scope, or null if the call has none.
const clang::Expr* scope_argument_of(const clang::CallExpr& atomic);

/// Says whether a scope is a constant that is no wider than the work-group.
bool is_narrow_scope(const clang::Expr& scope);

/// Says whether an atomic's scope is known to take in every work-item of a launch.
bool surely_spans_groups(const clang::CallExpr& atomic);

}  // namespace clvet::compiler
