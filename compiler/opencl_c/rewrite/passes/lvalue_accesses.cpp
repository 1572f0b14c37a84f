// Lowers the loads, assignments and increments of lvalues. Each becomes a GNU statement expression, so that every
// operand is evaluated once and in the order that Clang would take.
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

#include <utility>

namespace clvet::compiler {
namespace {

/// A selection of lanes has no address, and neither has a vector that is a mere value.
bool is_addressable(const clang::Expr* lvalue) {
  if (!is_vector_subscript(lvalue)) return enclosing_lvalue(lvalue)->isLValue();
  const clang::Expr* vector = llvm::cast<clang::ArraySubscriptExpr>(lvalue)->getBase()->IgnoreParens();
  return !llvm::isa<clang::ExtVectorElementExpr>(vector) && is_addressable(vector);
}

/// Gives the ".hi.x" of `v.hi.x`.
Code swizzle_text(const clang::Expr* lvalue) {
  const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue->IgnoreParens());
  if (!lanes) return "";
  return (lanes->isArrow() ? "" : swizzle_text(lanes->getBase())) + "." + lanes->getAccessor().getName().str();
}

class LvalueAccesses : public AccessLowering {
 public:
  using AccessLowering::AccessLowering;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* expression = llvm::dyn_cast<clang::Expr>(&node);
    std::optional<MemoryAccess> access = expression ? access_made_by(*expression) : std::nullopt;
    if (!access) return expression ? lower_variable_update(*expression) : std::nullopt;
    if (access->operation == Operation::load) return rewriter_.replace(*expression, lower_load(*access));
    if (access->operation == Operation::increment) return rewriter_.replace(*expression, lower_increment(*access));
    return rewriter_.replace(*expression, lower_assignment(*access));
  }

 private:
  using Operation = MemoryAccess::Operation;

  std::optional<MemoryAccess> access_made_by(const clang::Expr& expression) {
    if (const clang::Expr* lvalue = lvalue_loaded_by(expression))
      return access_to(*lvalue, Operation::load, expression);
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression)) {
      return binary->isAssignmentOp() ? access_to(*binary->getLHS(), Operation::assignment, expression) : std::nullopt;
    }
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression);
    if (unary && unary->isIncrementDecrementOp())
      return access_to(*unary->getSubExpr(), Operation::increment, expression);
    const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(&expression);
    if (sites.empty() || !plan_.catalog.site(sites[0]).read_without_cast) return std::nullopt;
    return access_to(expression, Operation::load, expression);
  }

  std::optional<MemoryAccess> access_to(const clang::Expr& lvalue, Operation operation, const clang::Expr& expression) {
    const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(&lvalue);
    if (sites.empty() || !(is_instrumented(sites[0]) || is_inspected(expression))) return std::nullopt;
    if (!is_addressable(lvalue.IgnoreParens())) {
      plan_.skip_access("the subscript of a selection of lanes", lvalue, rewriter_.context());
      return std::nullopt;
    }
    return MemoryAccess{.operation = operation, .expression = &expression, .site = sites[0]};
  }

  bool is_inspected(const clang::Expr& update) {
    return lvalue_updated_by(update) &&
           llvm::any_of(rewriter_.passes(), [&](Pass& pass) { return pass.inspects(update); });
  }

  /// Says whether the passes are shown the right side of the update. That of a float stays in place, to be fused.
  bool shows_operand(const clang::Expr& update) {
    const auto* assignment = llvm::dyn_cast<clang::CompoundAssignOperator>(&update);
    return assignment && assignment->getComputationResultType()->isIntegerType() && is_inspected(update);
  }

  Code inspect(const clang::Expr& update, const Code& old_value, const Code& operand) {
    Code code;
    for (Pass& pass : rewriter_.passes()) {
      if (pass.inspects(update)) code += pass.before_update(update, old_value, shows_operand(update) ? operand : "");
    }
    return code;
  }

  // A variable that is named outright is no site, and can be read once more.
  std::optional<Replacement> lower_variable_update(const clang::Expr& update) {
    const clang::Expr* target = lvalue_updated_by(update);
    if (!target || !plan_.catalog.sites_of(target).empty() || !variable_holding(target) || !is_inspected(update))
      return std::nullopt;
    const Code variable = rewriter_.source().text(target);
    if (!shows_operand(update)) {
      const Code checks = inspect(update, variable, "");
      return rewriter_.replace(update, statement_expression(checks, rewriter_.render_children(&update)));
    }
    const auto& assignment = llvm::cast<clang::BinaryOperator>(update);
    const Code operand = rewriter_.fresh_name("v");
    Code code = declaration(rewriter_.value_type(*assignment.getRHS()), operand, rewriter_.render(assignment.getRHS()));
    code += inspect(update, variable, operand);
    return rewriter_.replace(
        update, statement_expression(code, variable + " " + assignment.getOpcodeStr().str() + " " + operand));
  }

  void compute_address(MemoryAccess& access) {
    const SiteNode& node = plan_.catalog.site(access.site);
    const Swizzle swizzle = swizzle_of(node.expression);
    const clang::Expr& whole = *swizzle.vector;
    const bool through_pointer = !swizzle.lanes.empty() && whole.getType()->isPointerType();
    const clang::QualType type = through_pointer ? whole.getType()->getPointeeType() : whole.getType();

    access.pointer = rewriter_.fresh_name("p");
    access.swizzle = swizzle_text(node.expression);
    access.lanes = swizzle.lanes;
    access.lvalue = "(*" + access.pointer + ")" + access.swizzle;
    access.pointee_size = size_of(type, rewriter_.context());
    access.pointee_type = through_pointer ? number_type_name(type, rewriter_.context()) : rewriter_.value_type(whole);
    access.setup = through_pointer ? declaration(rewriter_.value_type(whole), access.pointer, rewriter_.render(&whole))
                                   : take_address(access, whole);
    const Code pointer_type = portable_pointer_to(type, plan_.site(access.site).space, rewriter_.context());
    const bool is_packed = !through_pointer && alignment_of(&whole, rewriter_.context()) < access.pointee_size;
    access.is_outlined = outlining_.is_outlined(access.site) && !pointer_type.empty() && !is_packed &&
                         !portable_type(type, rewriter_.context()).empty() && !routine_value(access, "").type.empty();
    locate(access, provenance_.object_of_lvalue(node.expression),
           fill_in("__clv_address($pointer) + $offset", {{"pointer", access.pointer}, {"offset", node.lane_offset}}));
    access.variables.push_back({pointer_type, access.pointer});
  }

  Code take_address(const MemoryAccess& access, const clang::Expr& lvalue) {
    // The lane of a vector has no address of its own.
    if (is_vector_subscript(&lvalue)) {
      const auto& lane = llvm::cast<clang::ArraySubscriptExpr>(lvalue);
      return fill_in("$space $type* $pointer = ($space $type*)&($vector) + ($index); ",
                     {{"space", space_keyword(plan_.site(access.site).space)},
                      {"type", access.pointee_type},
                      {"pointer", access.pointer},
                      {"vector", rewriter_.render(lane.getBase())},
                      {"index", rewriter_.render(lane.getIdx())}});
    }
    const Code original = rewriter_.source().text(&lvalue);
    const Code address = "&(" + rewriter_.render_children(&lvalue) + ")";
    const uint32_t alignment = alignment_of(&lvalue, rewriter_.context());
    if (alignment >= describe_type(lvalue.getType(), rewriter_.context()).alignment) {
      // Clang gives a temporary no address space, but the variable that holds it in the twin is private.
      const Code type = lvalue.getType().hasAddressSpace() ? "__typeof__(&(" + original + "))"
                                                           : "__private __typeof__(" + original + ")*";
      return declaration(type, access.pointer, address);
    }
    // A plain pointer to a member of a packed structure would promise too much alignment.
    return fill_in(
        "typedef __typeof__($original) $type __attribute__((aligned($alignment))); $type* $pointer = $address; ",
        {{"original", original},
         {"type", rewriter_.fresh_name("t")},
         {"alignment", alignment},
         {"pointer", access.pointer},
         {"address", address}});
  }

  const clang::Expr& lvalue_of(const MemoryAccess& access) const { return *plan_.catalog.site(access.site).expression; }

  RoutineVariable routine_value(const MemoryAccess& access, const Code& name) const {
    return {portable_type(lvalue_of(access).getType(), rewriter_.context()), name};
  }

  /// Declares `result` and loads it.
  Code guarded_load(const MemoryAccess& access, const Code& allowed, const Code& result) {
    const Code declared = rewriter_.value_type(lvalue_of(access)) + " " + result + "; ";
    const Code load = fill_in("if ($allowed) { $result = $lvalue; $notify} $otherwise",
                              {{"result", result},
                               {"allowed", allowed},
                               {"lvalue", access.lvalue},
                               {"notify", notify_read(access, result)},
                               {"otherwise", rewriter_.emit(&Pass::instead_of_load, access, result)}});
    if (!access.is_outlined) return declared + load;
    return declared + call_routine(plan_.library, load, access.variables, routine_value(access, result));
  }

  Code guarded_store(const MemoryAccess& access, const Code& allowed, const Code& value) {
    Code store = fill_in("if ($allowed) { $notify$lvalue = $value; } $otherwise",
                         {{"allowed", allowed},
                          {"notify", notify_write(access, value)},
                          {"lvalue", access.lvalue},
                          {"value", value},
                          {"otherwise", rewriter_.emit(&Pass::instead_of_store, access, value)}});
    if (!access.is_outlined) return store;
    std::vector<RoutineVariable> variables = access.variables;
    variables.push_back(routine_value(access, value));
    return call_routine(plan_.library, store, variables, {});
  }

  /// Loads `value`, runs `modify` and stores `value` again. Two routines make the check twice, and it reports once.
  Code guarded_update(const MemoryAccess& access, const Code& value, const Code& modify) {
    Code code = access.setup;
    Code allowed = condition_for(access);
    if (!access.is_outlined) {
      const Code condition = std::exchange(allowed, rewriter_.fresh_name("ok"));
      code += declaration("bool", allowed, condition);
    }
    code += guarded_load(access, allowed, value) + modify;
    return code + guarded_store(access, allowed, value);
  }

  Code lower_load(MemoryAccess& access) {
    compute_address(access);
    let_passes_prepare(access);
    const Code result = rewriter_.fresh_name("v");
    if (is_assignable(lvalue_of(access).getType())) {
      return statement_expression(access.setup + guarded_load(access, condition_for(access), result), result);
    }
    return fill_in(
        "({ $setup bool $allowed = $condition; $type $fallback; "
        "if ($allowed) { $notify} $otherwise $allowed ? $lvalue : $fallback; })",
        {{"setup", access.setup},
         {"allowed", rewriter_.fresh_name("ok")},
         {"condition", condition_for(access)},
         {"type", rewriter_.value_type(lvalue_of(access))},
         {"fallback", result},
         {"notify", notify_read(access, "")},
         {"otherwise", rewriter_.emit(&Pass::instead_of_load, access, result)},
         {"lvalue", access.lvalue}});
  }

  Code lower_assignment(MemoryAccess& access) {
    const auto& assignment = llvm::cast<clang::BinaryOperator>(*access.expression);
    const Code value = rewriter_.fresh_name("v");
    Code operand = rewriter_.render(assignment.getRHS());
    compute_address(access);
    // Clang takes the place of a structure before the value that it gets, and that of anything else after.
    const Code place = assignment.getType()->isRecordType() ? std::exchange(access.setup, "") : "";
    let_passes_prepare(access);
    if (!assignment.isCompoundAssignmentOp()) {
      const Code evaluation = place + declaration(rewriter_.value_type(lvalue_of(access)), value, operand);
      return statement_expression(evaluation + access.setup + guarded_store(access, condition_for(access), value),
                                  value);
    }
    // The operand stays in place where it can, so that the compiler fuses a multiplication into it as it did before.
    Code evaluation;
    if (shows_operand(assignment) || may_write_memory(*assignment.getRHS())) {
      const Code variable = rewriter_.fresh_name("v");
      evaluation = declaration(rewriter_.value_type(*assignment.getRHS()->IgnoreImpCasts()), variable, operand);
      operand = variable;
    }
    Code modify = inspect(assignment, value, operand);
    modify += value + " " + assignment.getOpcodeStr().str() + " " + operand + "; ";
    return statement_expression(evaluation + guarded_update(access, value, modify), value);
  }

  Code lower_increment(MemoryAccess& access) {
    const auto& increment = llvm::cast<clang::UnaryOperator>(*access.expression);
    compute_address(access);
    let_passes_prepare(access);
    const Code value = rewriter_.fresh_name("v");
    const Code result = rewriter_.fresh_name("v");
    const Code sign = increment.isIncrementOp() ? "++" : "--";
    Code modify = inspect(increment, value, "");
    modify += declaration(rewriter_.value_type(lvalue_of(access)), result,
                          increment.isPrefix() ? sign + value : value + sign);
    return statement_expression(guarded_update(access, value, modify), result);
  }

  bool may_write_memory(const clang::Expr& expression) const {
    const Catalog& catalog = plan_.catalog;
    const auto any_writes = [&](llvm::ArrayRef<uint32_t> sites) {
      return llvm::any_of(sites, [&](uint32_t site) { return plan_.site(site).writes; });
    };
    return any_node(&expression, [&](const clang::Stmt* node) {
      const auto* part = llvm::dyn_cast<clang::Expr>(node);
      if (part && any_writes(catalog.sites_of(part))) return true;
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      const clang::FunctionDecl* callee = call ? catalog.definition_called_by(*call) : nullptr;
      return callee && llvm::any_of(catalog.reachable_from(callee), [&](const clang::FunctionDecl* function) {
               return any_writes(catalog.facts_of(function).sites);
             });
    });
  }
};

}  // namespace

std::unique_ptr<Pass> make_lvalue_accesses_pass(const PassContext& context) {
  return std::make_unique<LvalueAccesses>(context);
}

}  // namespace clvet::compiler
