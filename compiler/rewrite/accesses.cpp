// Reads and writes of lvalues.
#include <fmt/core.h>

#include "compiler/catalog/describe.hpp"
#include "compiler/catalog/lvalue.hpp"
#include "compiler/rewrite/function_rewriter.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

/// A member of a function's result dies with the full expression that it is in, and a selection has no address.
bool is_addressable(const clang::Expr* lvalue) {
  if (is_vector_subscript(lvalue)) {
    const clang::Expr* vector = llvm::cast<clang::ArraySubscriptExpr>(lvalue)->getBase()->IgnoreParens();
    return !llvm::isa<clang::ExtVectorElementExpr>(vector) && is_addressable(vector);
  }
  const clang::Expr* whole = enclosing_lvalue(lvalue);
  const auto* decay = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(pointer_of(whole));
  if (decay && decay->getCastKind() == clang::CK_ArrayToPointerDecay)
    return is_addressable(decay->getSubExpr()->IgnoreParens());
  return whole->isLValue();
}

/// The ".hi.x" of `v.hi.x`.
std::string selection_in(const clang::Expr* lvalue) {
  const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue->IgnoreParens());
  if (!lanes) return "";
  return (lanes->isArrow() ? "" : selection_in(lanes->getBase())) + "." + lanes->getAccessor().getName().str();
}

}  // namespace

std::optional<uint32_t> FunctionRewriter::watched_site(const clang::Expr* lvalue) {
  const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(lvalue);
  if (sites.empty() || !plan_.watches(sites[0])) return std::nullopt;
  if (is_addressable(lvalue->IgnoreParens())) return sites[0];
  plan_.add_gap("the subscript of a temporary", *lvalue, context_);
  return std::nullopt;
}

FunctionRewriter::Target FunctionRewriter::aim_at_lvalue(uint32_t site) {
  const SiteNode& node = plan_.catalog.site(site);
  const Swizzle swizzle = swizzle_of(node.expression);
  const clang::Expr* whole = swizzle.vector;
  const bool through_pointer = !swizzle.lanes.empty() && whole->getType()->isPointerType();
  const clang::QualType type = through_pointer ? whole->getType()->getPointeeType() : whole->getType();

  Target target{
      .site = site, .pointer = fresh("p"), .selection = selection_in(node.expression), .lanes = swizzle.lanes};
  target.whole_size = size_of(type, context_);
  target.whole_type = through_pointer ? number_type_name(type, context_) : value_type(*whole);
  target.lvalue = fmt::format("(*{}){}", target.pointer, target.selection);
  if (through_pointer) {
    target.setup = fmt::format("{} {} = {}; ", value_type(*whole), target.pointer, render(whole));
  } else if (is_vector_subscript(whole)) {
    const auto* lane = llvm::cast<clang::ArraySubscriptExpr>(whole);
    const std::string vector = render(lane->getBase());
    target.setup = fmt::format("{0} {1}* {2} = ({0} {1}*)&({3}) + ({4}); ", space_keyword(plan_.site(site).space),
                               target.whole_type, target.pointer, vector, render(lane->getIdx()));
  } else if (const uint32_t alignment = alignment_of(whole, context_);
             alignment < describe_type(type, context_).alignment) {
    target.setup = fmt::format("typedef __typeof__({0}) {1} __attribute__((aligned({2}))); {1}* {3} = &({4}); ",
                               source_.text(whole), fresh("t"), alignment, target.pointer, render_children(whole));
  } else {
    target.setup =
        fmt::format("__typeof__(&({})) {} = &({}); ", source_.text(whole), target.pointer, render_children(whole));
  }
  aim(target, object_of_lvalue(node.expression),
      fmt::format("__clv_address({}) + {}", target.pointer, node.lane_offset));
  return target;
}

void FunctionRewriter::aim(Target& target, const std::string& object, const std::string& address) {
  const AccessSite& site = plan_.site(target.site);
  target.slot = plan_.slot_of(target.site);
  target.object = fresh("o");
  target.address = fresh("at");
  target.setup += fmt::format("ulong {} = {}; __clv_object {} = {}; ", target.address, address, target.object, object);
  if (plan_.source.looks_up_pointers) {
    target.setup += fmt::format("{0} = __clv_resolve(__clv, {0}, {1}, {2}, {3}); ", target.object,
                                static_cast<int>(site.space), target.address, std::max<uint64_t>(site.width, 1));
  }
}

std::string FunctionRewriter::check(const Target& target) const {
  if (!plan_.checks_bounds(target.site) || (quick_ && quick_->loop->counted_sites.count(target.site) != 0))
    return "true";
  const AccessSite& site = plan_.site(target.site);
  const bool demands_alignment = site.builtin.starts_with("vloada") || site.builtin.starts_with("vstorea");
  const std::string access = fmt::format("{}, {}, {}, {}, {} | {}", target.object, target.address, site.width,
                                         plan_.checks_alignment || demands_alignment ? site.alignment : 1,
                                         site.reads ? "__CLV_NO_READ" : "0", site.writes ? "__CLV_NO_WRITE" : "0");
  if (!quick_) return fmt::format("__clv_check(__clv, {}, {})", target.slot, access);
  return fmt::format("({{ if (__clv_unlikely(!__clv_allows({}))) goto {}; true; }})", access, quick_->way_out);
}

std::string FunctionRewriter::part_helper(bool stores, AddressSpace space) {
  std::string name = fmt::format("__clv_{}_part{}", stores ? "store" : "load", static_cast<int>(space));
  plan_.helpers.insert(
      fmt::format("__CLV_DEFINE_{}_PART({}, {})\n", stores ? "STORE" : "LOAD", name, space_keyword(space)));
  return name;
}

bool FunctionRewriter::needs_parts(const AccessSite& site) const {
  return site.width != site.type.lane_size || (plan_.checks_alignment && site.alignment > 1);
}

std::string FunctionRewriter::load(const Target& target, const std::string& ok, const std::string& value, Use use) {
  const AccessSite& site = plan_.site(target.site);
  std::string code =
      fmt::format("if ({}) {{ {} = {}; {}}} ", ok, value, target.lvalue, follow_read(target, value, use));
  if (!plan_.checks_bounds(target.site)) return code;
  if (!needs_parts(site)) return code + fmt::format("else {} = 0; ", value);
  return code + fmt::format("else {{ {} __clv_part; {}{} = __clv_part{}; }} ", target.whole_type,
                            load_part(target, "__clv_part"), value, target.selection);
}

std::string FunctionRewriter::load_part(const Target& target, const std::string& into) {
  const AccessSite& site = plan_.site(target.site);
  return fmt::format("{0}((__private uchar*)&{1}, (const volatile {2} uchar*){3}, {4}, {5}, {6}.base, {6}.size); ",
                     part_helper(false, site.space), into, space_keyword(site.space), target.pointer, target.whole_size,
                     std::max(site.type.lane_size, 1U), target.object);
}

std::string FunctionRewriter::store(const Target& target, const std::string& ok, const std::string& value) {
  const AccessSite& site = plan_.site(target.site);
  std::string code = fmt::format("if ({}) {{ {}{} = {}; }} ", ok, follow_write(target, value), target.lvalue, value);
  if (!plan_.checks_bounds(target.site) || !needs_parts(site)) return code;
  const uint32_t lane = std::max(site.type.lane_size, 1U);
  const auto store_bytes = [&](uint64_t offset, uint64_t width) {
    return fmt::format(
        "{0}((__private uchar*)&__clv_part + {1}, (volatile {2} uchar*){3} + {1}, {4}, {5}, {6}.base, {6}.size); ",
        part_helper(true, site.space), offset, space_keyword(site.space), target.pointer, width, lane, target.object);
  };
  std::string stores = target.lanes.empty() ? store_bytes(0, target.whole_size) : "";
  for (const uint32_t index : target.lanes) stores += store_bytes(index * lane, lane);
  return code + fmt::format("else {{ {} __clv_part; __clv_part{} = {}; {}}} ", target.whole_type, target.selection,
                            value, stores);
}

bool FunctionRewriter::may_write_memory(const clang::Expr& expression) const {
  const Catalog& catalog = plan_.catalog;
  const auto any_writes = [&](llvm::ArrayRef<uint32_t> sites) {
    return llvm::any_of(sites, [&](uint32_t site) { return plan_.site(site).writes; });
  };
  return any_node(&expression, [&](const clang::Stmt* node) {
    const auto* part = llvm::dyn_cast<clang::Expr>(node);
    if (part && any_writes(catalog.sites_of(part))) return true;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    const clang::FunctionDecl* callee =
        call && call->getDirectCallee() ? catalog.definition_of(call->getDirectCallee()) : nullptr;
    return callee && llvm::any_of(catalog.reachable_from(callee), [&](const clang::FunctionDecl* function) {
             return any_writes(catalog.facts_of(function).sites);
           });
  });
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_read(const clang::Expr& lvalue, const clang::Expr& value) {
  const std::optional<uint32_t> site = watched_site(&lvalue);
  if (!site) return std::nullopt;
  Target target = aim_at_lvalue(*site);
  const Use use = use_of(value);
  if (use == Use::moved) target.setup += "__clv->moved_marks = 0; ";
  if (const Pending* pending = postpone_check(value, *site)) target.pending = pending->name;
  const std::string result = fresh("v");
  // A structure with a constant member cannot be assigned.
  if (const auto* record = lvalue.getType()->getAs<clang::RecordType>(); record && record->hasConstFields()) {
    return fmt::format("({{ {0}bool {1} = {2}; {3} {4}; if ({1}) {{ {5}}} else {6}{1} ? {7} : {4}; }})", target.setup,
                       fresh("ok"), check(target), value_type(lvalue), result, follow_read(target, "", use),
                       load_part(target, result), target.lvalue);
  }
  return fmt::format("({{ {}{} {}; {}{}; }})", target.setup, value_type(lvalue), result,
                     load(target, check(target), result, use), result);
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_assignment(const clang::BinaryOperator& assignment) {
  const std::optional<uint32_t> site = watched_site(assignment.getLHS());
  if (!site) return std::nullopt;
  const std::string type = value_type(*assignment.getLHS());
  const std::string value = fresh("v");
  std::string operand = render(assignment.getRHS());
  Target target = aim_at_lvalue(*site);
  if (is_move(assignment)) {
    target.moved_marks = fresh("m");
    target.setup.insert(0, fmt::format("__global uchar* {} = __clv->moved_marks; ", target.moved_marks));
  }
  if (!assignment.isCompoundAssignmentOp()) {
    return fmt::format("({{ {} {} = {}; {}{}{}; }})", type, value, operand, target.setup,
                       store(target, check(target), value), value);
  }
  // The operand stays in place where it can, so that the compiler fuses a multiplication into it as it did before.
  std::string code;
  if (may_write_memory(*assignment.getRHS())) {
    const std::string held = fresh("v");
    code = fmt::format("{} {} = {}; ", value_type(*assignment.getRHS()->IgnoreImpCasts()), held, operand);
    operand = held;
  }
  const std::string ok = fresh("ok");
  code += fmt::format("{}bool {} = {}; {} {}; {}", target.setup, ok, check(target), type, value,
                      load(target, ok, value, Use::whole));
  return fmt::format("({{ {}{} {} {}; {}{}; }})", code, value, assignment.getOpcodeStr().str(), operand,
                     store(target, ok, value), value);
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_step(const clang::UnaryOperator& step) {
  const std::optional<uint32_t> site = watched_site(step.getSubExpr());
  if (!site) return std::nullopt;
  const Target target = aim_at_lvalue(*site);
  const std::string type = value_type(*step.getSubExpr());
  const std::string value = fresh("v");
  const std::string result = fresh("v");
  const std::string ok = fresh("ok");
  const std::string sign = step.isIncrementOp() ? "++" : "--";
  std::string code = fmt::format("{}bool {} = {}; {} {}; {}", target.setup, ok, check(target), type, value,
                                 load(target, ok, value, Use::whole));
  code += fmt::format("{} {} = {}; ", type, result, step.isPrefix() ? sign + value : value + sign);
  return fmt::format("({{ {}{}{}; }})", code, store(target, ok, value), result);
}

}  // namespace clvet::compiler
