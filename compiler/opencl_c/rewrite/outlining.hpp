// PoCL's time to compile a function grows faster than its size, and every check adds to that. So a large twin has only
// its most deeply nested checks in place. Each other check is one call to a routine that all checks of its form share.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>
#include <vector>

#include "compiler/opencl_c/rewrite/code_copies.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Describes a function of the device library whose first parameter is the context.
struct DeviceFunction {
  Code name;
  Code result_type;
  std::vector<Code> parameter_types;  // after the context
  double size = 1;                    // The unit is the code of one bounds check.
};

/// Gives the size of an access's checks in the same unit, and 0 if it has none. The rewriter must have all its passes.
double size_of_checks(uint32_t site, const TwinPlan& plan, const Rewriter& rewriter);

class Outlining {
 public:
  explicit Outlining(TwinPlan& plan) : plan_(plan) {}

  /// Chooses the accesses to outline. The rewriter must have all its passes.
  void choose_sites(const Rewriter& rewriter);
  bool is_outlined(uint32_t site) const { return sites_.contains(site); }

  /// Gives the name to call for a check at `place`: the function's own while there is room for it, or else a routine's.
  Code name_at(const clang::Stmt& place, const DeviceFunction& function);
  /// Gives the name of a routine that calls the function.
  Code routine_for(const DeviceFunction& function);

 private:
  TwinPlan& plan_;
  Occurrences occurrences_;
  llvm::DenseSet<uint32_t> sites_;
  std::map<uint32_t, double> size_by_loop_depth_;  // of the checks that are no accesses
  llvm::DenseMap<const clang::Stmt*, bool> is_in_place_;
};

/// Several passes call this function of values.cl.
inline DeviceFunction range_check() { return {"__clv_check_range", "long", {"uint", "uint", "long", "long", "long"}}; }

}  // namespace clvet::compiler
