// Marks the bytes that are stored to, and reports a read of unmarked bytes if the kernel makes use of their value.
#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class UninitializedReadCheck : public Pass {
 public:
  explicit UninitializedReadCheck(const PassContext& context) : Pass(context) {
    plan_.source.tracks_written = true;
    plan_.require_shadows();
    plan_.library.require("uninitialized");
  }

  bool observes(uint32_t site) const override { return plan_.is_in_shared_memory(site); }

  void prepare(MemoryAccess& access) override {
    if (access.operation == MemoryAccess::Operation::load) {
      if (use_of(access) == Use::moved) access.setup += "__clv->moved_marks = 0; ";
      defer_report(access);
    } else if (is_move(access.expression)) {
      // The marks are saved first, since computing the target's address may make another move.
      const Code& marks = moved_marks_[access.site] = rewriter_.fresh_name("m");
      access.setup.insert(0, declaration("__global uchar*", marks, "__clv->moved_marks"));
      access.variables.push_back({"__global uchar*", marks});
    }
  }

  Code on_read(const MemoryAccess& access, const AccessedRange& range) override {
    const Use use = use_of(access);
    if (use == Use::dropped) return "";
    if (use == Use::moved)
      return call_statement("__clv_begin_move", {"__clv", access.slot, access.object, range.address, range.width});
    const Code result = deferred_results_.lookup(access.site);
    if (!result.empty()) {
      return result + " = " +
             call_statement("__clv_find_unwritten",
                            {"__clv", access.slot, access.object, range.address, range.width, true});
    }
    return call_statement("__clv_check_written",
                          {"__clv", access.slot, access.object, range.address, range.width, use == Use::whole});
  }

  Code on_write(const MemoryAccess& access, const AccessedRange& range, const AccessedValue& /*value*/) override {
    const Code marks = moved_marks_.lookup(access.site);
    if (marks.empty()) return call_statement("__clv_mark_written", {access.object, range.address, range.width});
    return call_statement("__clv_end_move", {access.object, range.address, range.width, marks});
  }

  // A deferred report is made where the variable is used.
  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const clang::Expr* lvalue = lvalue_loaded_by(node);
    const auto* name = lvalue ? llvm::dyn_cast<clang::DeclRefExpr>(lvalue->IgnoreParens()) : nullptr;
    const auto deferred = name ? deferred_sites_.find(name->getDecl()) : deferred_sites_.end();
    if (deferred == deferred_sites_.end()) return std::nullopt;
    const uint32_t site = deferred->second;
    const DeviceFunction reporter{"__clv_report_unwritten", "void", {"uint", "__clv_unwritten", "uint"}};
    const Code report = call_statement(outlining_.name_at(node, reporter),
                                       {"__clv", plan_.slot_of(site), deferred_results_[site], plan_.site(site).width});
    // The statement expression keeps a comma from being taken for part of a vector literal.
    return rewriter_.replace(llvm::cast<clang::Expr>(node),
                             statement_expression(report, rewriter_.source().text(&node)));
  }

 private:
  /// What becomes of a value decides how many of its bytes must have been written.
  enum class Use : uint8_t { whole, in_part, moved, dropped };

  Use use_of(const MemoryAccess& access) const {
    using Operation = MemoryAccess::Operation;
    if (access.operation == Operation::assignment || access.operation == Operation::increment) return Use::whole;
    const clang::Expr& value = *access.expression;
    const clang::ParentMap& parents = rewriter_.parents();
    const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents.getParentIgnoreParens(&value));
    if (binary && binary->getRHS()->IgnoreParens() == &value && is_move(binary)) return Use::moved;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&value);
    if (call && callee_name(*call).ends_with("_xchg") && !parents.isConsumedExpr(call)) return Use::dropped;
    if (value.getType()->isScalarType()) return Use::whole;
    // A vector or a structure may hold padding, unless all of it is computed with at once.
    const bool computes = binary && binary->getOpcode() != clang::BO_Assign && !binary->isCommaOp();
    return value.getType()->isVectorType() && computes ? Use::whole : Use::in_part;
  }

  // A move is a plain copy such as `to[i] = from[j]`. A gather is not one: the element that it picks is meant to hold
  // something.
  bool is_move(const clang::Expr* expression) const {
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(expression);
    if (!assignment || assignment->getOpcode() != clang::BO_Assign) return false;
    const clang::Expr* loaded = lvalue_loaded_by(*assignment->getRHS()->IgnoreParens());
    if (!loaded) return false;
    const auto is_whole_and_observed = [&](const clang::Expr* lvalue) {
      const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(lvalue);
      return !sites.empty() && rewriter_.is_observed(sites[0]) && swizzle_of(lvalue).lanes.empty();
    };
    const clang::Expr* source = loaded->IgnoreParens();
    const bool gathers = any_node(source, [&](const clang::Stmt* node) {
      const auto* part = llvm::dyn_cast<clang::Expr>(node);
      return part && part->IgnoreParens() != source && !plan_.catalog.sites_of(part).empty();
    });
    return !gathers && is_whole_and_observed(assignment->getLHS()) && is_whole_and_observed(source);
  }

  // In `int x = tile[i]; if (i < n) sum += x;` the read does no harm until the variable is used.
  void defer_report(MemoryAccess& access) {
    const clang::Expr& value = *access.expression;
    if (!rewriter_.is_observed(access.site) || !value.getType()->isArithmeticType()) return;
    const clang::ParentMap& parents = rewriter_.parents();
    const clang::VarDecl* variable =
        variable_initialized_by(value, parents.getParentIgnoreParenImpCasts(const_cast<clang::Expr*>(&value)));
    if (!variable || plan_.catalog.variable_of(variable)) return;
    const bool changes = any_node(rewriter_.function().getBody(), [&](const clang::Stmt* node) {
      const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node);
      return name && name->getDecl() == variable &&
             !llvm::isa_and_nonnull<clang::ImplicitCastExpr>(parents.getParentIgnoreParens(name));
    });
    if (changes) return;
    deferred_sites_[variable] = access.site;
    const Code& result = deferred_results_[access.site] = rewriter_.fresh_name("u");
    rewriter_.declare(declaration("__clv_unwritten", result, "{0, __CLV_NO_OBJECT}") + "\n");
    access.variables.push_back({.type = "__clv_unwritten", .name = result, .is_assigned = true});
  }

  llvm::DenseMap<const clang::Decl*, uint32_t> deferred_sites_;  // by the variable that the site initialises
  llvm::DenseMap<uint32_t, Code> deferred_results_;  // by site, the variable that says which bytes were unwritten
  llvm::DenseMap<uint32_t, Code> moved_marks_;       // by site, the variable that points to the marks of the source
};

}  // namespace

std::unique_ptr<Pass> make_uninitialized_pass(const PassContext& context) {
  // Whatever an opaque operation writes would be taken for unwritten.
  if (!context.plan.request.deep.uninitialized || context.plan.source.has_unchecked_accesses) return nullptr;
  return std::make_unique<UninitializedReadCheck>(context);
}

}  // namespace clvet::compiler
