#include "compiler/opencl_c/rewrite/outlined_sites.hpp"

#include <clang/AST/Attr.h>
#include <llvm/ADT/MapVector.h>

#include <algorithm>
#include <functional>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/rewrite/code_copies.hpp"

namespace clvet::compiler {
namespace {

// The unit is the code of one bounds check, which takes PoCL about 10 ms.
constexpr double kRoomForChecksInPlace = 80;
constexpr double kSizeWithShadows = 6;

struct Occurrence {
  double copies = 0;
  uint32_t loop_depth = 0;

  void add(const Occurrence& other) {
    copies += other.copies;
    loop_depth = std::max(loop_depth, other.loop_depth);
  }
};

/// Finds how often each site occurs in the kernel once every call has been inlined.
class SiteCensus {
 public:
  explicit SiteCensus(const TwinPlan& plan) : plan_(plan), paths_(plan) {
    calls_[plan.kernel].copies = 1;
    const std::vector<const clang::FunctionDecl*> functions = callees_first(plan);
    for (const clang::FunctionDecl* function : llvm::reverse(functions)) {
      function_ = function;
      Occurrence body = calls_.lookup(function);
      if (is_in_state_machine()) body.copies *= paths_.through(*function);
      visit(function->getBody(), body);
    }
  }

  auto take_sites() { return sites_.takeVector(); }

 private:
  bool is_in_state_machine() const { return plan_.state_machines.contains(function_); }

  void visit(const clang::Stmt* node, Occurrence here, bool is_unrolled = false) {
    const clang::ASTContext& context = function_->getASTContext();
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(node); expression && !llvm::isa<clang::ParenExpr>(node)) {
      for (const uint32_t site : plan_.catalog.sites_of(expression)) sites_[site].add(here);
    }
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
      if (const clang::FunctionDecl* callee = plan_.catalog.definition_called_by(*call)) calls_[callee].add(here);
    }
    if (loop_body(node)) ++here.loop_depth;
    if (is_unrolled) here.copies *= std::max(constant_trips(*node, context), 1.0);
    for (const clang::Stmt* child : evaluated_children(node)) {
      visit(child, here, asks_for_full_unrolling(*node));
      if (llvm::isa<clang::CompoundStmt>(node) && !is_in_state_machine()) here.copies *= paths_.through(child, context);
    }
  }

  static bool asks_for_full_unrolling(const clang::Stmt& node) {
    const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(&node);
    return hinted && llvm::any_of(hinted->getAttrs(), [](const clang::Attr* attribute) {
             if (const auto* hint = llvm::dyn_cast<clang::OpenCLUnrollHintAttr>(attribute))
               return hint->getUnrollHint() == 0;
             const auto* hint = llvm::dyn_cast<clang::LoopHintAttr>(attribute);
             return hint && hint->getOption() == clang::LoopHintAttr::Unroll &&
                    hint->getState() != clang::LoopHintAttr::Disable;
           });
  }

  const TwinPlan& plan_;
  BarrierPaths paths_;
  const clang::FunctionDecl* function_ = nullptr;
  llvm::DenseMap<const clang::FunctionDecl*, Occurrence> calls_;
  llvm::MapVector<uint32_t, Occurrence> sites_;
};

}  // namespace

llvm::DenseSet<uint32_t> choose_outlined_sites(const TwinPlan& plan, const Rewriter& rewriter) {
  if (!plan.is_for_pocl()) return {};
  auto sites = SiteCensus(plan).take_sites();
  std::ranges::stable_sort(sites, std::greater(), [](const auto& site) { return site.second.loop_depth; });

  llvm::DenseSet<uint32_t> outlined;
  double room = kRoomForChecksInPlace;
  for (const auto& [site, occurrence] : sites) {
    const bool is_observed = rewriter.is_observed(site);
    if (!is_observed && !plan.checks_bounds(site)) continue;
    const double size = occurrence.copies * (is_observed ? kSizeWithShadows : 1);
    if (size <= room) {
      room -= size;
    } else {
      outlined.insert(site);
    }
  }
  return outlined;
}

}  // namespace clvet::compiler
