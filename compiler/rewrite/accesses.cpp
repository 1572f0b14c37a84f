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

/// The bytes that hold a value. Those of a three-lane vector end before its size does.
uint64_t bytes_in_use(const clang::Expr& lvalue, const AccessSite& site) {
  const auto* vector = lvalue.getType()->getAs<clang::VectorType>();
  return vector && vector->getNumElements() == 3 && site.builtin.empty() ? 3 * site.type.lane_size : site.width;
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
  if (!plan_.checks_bounds(target.site)) return "true";
  const AccessSite& site = plan_.site(target.site);
  const bool demands_alignment = site.builtin.starts_with("vloada") || site.builtin.starts_with("vstorea");
  return fmt::format("__clv_check(__clv, {}, {}, {}, {}, {}, {} | {})", target.slot, target.object, target.address,
                     site.width, plan_.checks_alignment || demands_alignment ? site.alignment : 1,
                     site.reads ? "__CLV_NO_READ" : "0", site.writes ? "__CLV_NO_WRITE" : "0");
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

std::string FunctionRewriter::load(const Target& target, const std::string& ok, const std::string& value,
                                   bool consumed) {
  const AccessSite& site = plan_.site(target.site);
  const std::string code =
      fmt::format("if ({}) {{ {} = {}; {}}} ", ok, value, target.lvalue, follow_read(target, value, consumed));
  if (!plan_.checks_bounds(target.site)) return code;
  if (!needs_parts(site)) return code + fmt::format("else {} = 0; ", value);
  return code +
         fmt::format(
             "else {{ {0} __clv_part; {1}((__private uchar*)&__clv_part, (const volatile {2} uchar*){3}, {4}, {5}, "
             "{6}.base, {6}.size); {7} = __clv_part{8}; }} ",
             target.whole_type, part_helper(false, site.space), space_keyword(site.space), target.pointer,
             target.whole_size, std::max(site.type.lane_size, 1U), target.object, value, target.selection);
}

std::string FunctionRewriter::store(const Target& target, const std::string& ok, const std::string& value) {
  const AccessSite& site = plan_.site(target.site);
  const std::string code =
      fmt::format("if ({}) {{ {}{} = {}; }} ", ok, follow_write(target, value), target.lvalue, value);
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

namespace {

/// The stretches of memory that an access touches, as offsets from its address and widths.
std::vector<std::pair<uint64_t, uint64_t>> stretches_of(llvm::ArrayRef<uint32_t> lanes, const AccessSite& site,
                                                        uint64_t width) {
  if (lanes.empty() || lanes.size() * site.type.lane_size == site.width)
    return {{0, lanes.empty() ? width : site.width}};
  std::vector<std::pair<uint64_t, uint64_t>> stretches;
  const uint32_t lowest = *std::min_element(lanes.begin(), lanes.end());
  for (const uint32_t lane : lanes) stretches.emplace_back((lane - lowest) * site.type.lane_size, site.type.lane_size);
  return stretches;
}

}  // namespace

std::string FunctionRewriter::follow_read(const Target& target, const std::string& value, bool consumed) const {
  if (!plan_.follows(target.site)) return "";
  const AccessSite& site = plan_.site(target.site);
  const uint64_t in_use = bytes_in_use(*plan_.catalog.site(target.site).expression, site);
  std::string code;
  for (const auto& [offset, width] : stretches_of(target.lanes, site, in_use)) {
    const std::string place =
        fmt::format("__clv, {}, {}, {} + {}, {}", target.slot, target.object, target.address, offset, width);
    // An atomic that also writes is stamped as a write.
    if (plan_.source.tracks_races && !(site.atomic && site.writes)) {
      code += fmt::format("__clv_track({}, {}, 0); ", place, site.atomic ? "__CLV_ATOMIC" : "__CLV_READ");
    }
    if (plan_.source.tracks_written) code += fmt::format("__clv_check_written({}, {}); ", place, consumed);
    if (plan_.tracks_copies) code += fmt::format("__clv_touch({}, false); ", place);
  }
  return code + check_finite(target, value, false);
}

std::string FunctionRewriter::follow_write(const Target& target, const std::string& value) const {
  if (!plan_.follows(target.site)) return "";
  const AccessSite& site = plan_.site(target.site);
  const uint64_t in_use = bytes_in_use(*plan_.catalog.site(target.site).expression, site);
  std::string code;
  // Without a value, no two work-items are taken to store the same one.
  std::string hash = "(uint)__clv->item";
  if (!value.empty() && plan_.source.tracks_races) {
    const uint64_t bytes = target.lanes.empty() ? in_use : target.lanes.size() * site.type.lane_size;
    hash = fmt::format("__clv_hash((__private uchar*)&{}, {})", value, bytes);
  }
  for (const auto& [offset, width] : stretches_of(target.lanes, site, site.width)) {
    const std::string place = fmt::format("{}, {} + {}, {}", target.object, target.address, offset, width);
    if (plan_.source.tracks_races) {
      code += fmt::format("__clv_track(__clv, {}, {}, __CLV_WRITE | {}, {}); ", target.slot, place,
                          site.atomic ? "__CLV_ATOMIC" : "0", site.atomic ? "0" : hash);
    }
    if (plan_.source.tracks_written) code += fmt::format("__clv_mark_written({}); ", place);
    if (plan_.tracks_copies) code += fmt::format("__clv_touch(__clv, {}, {}, true); ", target.slot, place);
  }
  return code + check_finite(target, value, true);
}

std::string FunctionRewriter::check_finite(const Target& target, const std::string& value, bool stores) const {
  const AccessSite& site = plan_.site(target.site);
  if (!plan_.request.deep.non_finite || value.empty() || site.type.number != NumberKind::floating) return "";
  const uint64_t bytes = target.lanes.empty() ? bytes_in_use(*plan_.catalog.site(target.site).expression, site)
                                              : target.lanes.size() * site.type.lane_size;
  return fmt::format("__clv_check_finite(__clv, {}, {}, {}, {}, (__private uchar*)&{}, {}, {}); ", target.slot, stores,
                     target.object, target.address, value, bytes, site.type.lane_size);
}

// A vector or a structure may hold padding, unless all of it is computed with at once.
bool FunctionRewriter::is_consumed(const clang::Expr& value) const {
  if (value.getType()->isScalarType()) return true;
  const auto* user = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents_.getParentIgnoreParens(&value));
  return value.getType()->isVectorType() && user && user->getOpcode() != clang::BO_Assign && !user->isCommaOp();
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
  const Target target = aim_at_lvalue(*site);
  const std::string result = fresh("v");
  return fmt::format("({{ {}{} {}; {}{}; }})", target.setup, value_type(lvalue), result,
                     load(target, check(target), result, is_consumed(value)), result);
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_assignment(const clang::BinaryOperator& assignment) {
  const std::optional<uint32_t> site = watched_site(assignment.getLHS());
  if (!site) return std::nullopt;
  const std::string type = value_type(*assignment.getLHS());
  const std::string value = fresh("v");
  std::string operand = render(assignment.getRHS());
  const Target target = aim_at_lvalue(*site);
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
                      load(target, ok, value, true));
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
                                 load(target, ok, value, true));
  code += fmt::format("{} {} = {}; ", type, result, step.isPrefix() ? sign + value : value + sign);
  return fmt::format("({{ {}{}{}; }})", code, store(target, ok, value), result);
}

}  // namespace clvet::compiler
