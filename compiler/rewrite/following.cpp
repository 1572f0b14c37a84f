// What the deep checks do at each access.
#include <fmt/core.h>

#include "compiler/catalog/builtins.hpp"
#include "compiler/catalog/lvalue.hpp"
#include "compiler/rewrite/function_rewriter.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

/// The bytes that hold a value. Those of a three-lane vector end before its size does.
uint64_t bytes_in_use(const clang::Expr& lvalue, const AccessSite& site) {
  const auto* vector = lvalue.getType()->getAs<clang::VectorType>();
  return vector && vector->getNumElements() == 3 && site.builtin.empty() ? 3 * site.type.lane_size : site.width;
}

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

std::string FunctionRewriter::check_written(const Target& target, const std::string& place, Use use) {
  if (use == Use::dropped) return "";
  if (use == Use::moved) return fmt::format("__clv_begin_move({}); ", place);
  if (!target.pending.empty()) return fmt::format("{} = __clv_find_unwritten({}, true); ", target.pending, place);
  return fmt::format("__clv_check_written({}, {}); ", place, use == Use::whole);
}

std::string FunctionRewriter::follow_read(const Target& target, const std::string& value, Use use) const {
  if (!plan_.follows(target.site)) return "";
  const AccessSite& site = plan_.site(target.site);
  const uint64_t in_use = bytes_in_use(*plan_.catalog.site(target.site).expression, site);
  std::string code;
  for (const auto& [offset, width] : stretches_of(target.lanes, site, in_use)) {
    const std::string place =
        fmt::format("__clv, {}, {}, {} + {}, {}", target.slot, target.object, target.address, offset, width);
    // An atomic that also writes is stamped as a write.
    if (plan_.source.tracks_races && !(site.atomic && site.writes)) {
      const bool is_atomic = site.atomic || plan_.guessing_reads.contains(target.site);
      code += fmt::format("__clv_track({}, {}, 0); ", place, is_atomic ? "__CLV_ATOMIC" : "__CLV_READ");
    }
    if (plan_.source.tracks_written) code += check_written(target, place, use);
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
    if (!target.moved_marks.empty()) {
      code += fmt::format("__clv_end_move({}, {}); ", place, target.moved_marks);
    } else if (plan_.source.tracks_written) {
      code += fmt::format("__clv_mark_written({}); ", place);
    }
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

FunctionRewriter::Use FunctionRewriter::use_of(const clang::Expr& value) const {
  const clang::Stmt* user = parents_.getParentIgnoreParens(&value);
  const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(user);
  if (binary && binary->getRHS()->IgnoreParens() == &value && is_move(*binary)) return Use::moved;
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&value);
  if (call && callee_name(*call).ends_with("_xchg") && !parents_.isConsumedExpr(call)) return Use::dropped;
  if (value.getType()->isScalarType()) return Use::whole;
  // A vector or a structure may hold padding, unless all of it is computed with at once.
  const bool computes = binary && binary->getOpcode() != clang::BO_Assign && !binary->isCommaOp();
  return value.getType()->isVectorType() && computes ? Use::whole : Use::in_part;
}

// A gather is no move: the element that it picks is meant to hold something.
bool FunctionRewriter::is_move(const clang::BinaryOperator& assignment) const {
  const auto* read = llvm::dyn_cast<clang::ImplicitCastExpr>(assignment.getRHS()->IgnoreParens());
  if (!plan_.source.tracks_written || assignment.getOpcode() != clang::BO_Assign) return false;
  if (!read || read->getCastKind() != clang::CK_LValueToRValue) return false;
  const auto is_whole_and_followed = [&](const clang::Expr* lvalue) {
    const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(lvalue);
    return !sites.empty() && plan_.follows(sites[0]) && swizzle_of(lvalue).lanes.empty();
  };
  const clang::Expr* source = read->getSubExpr()->IgnoreParens();
  const bool gathers = any_node(source, [&](const clang::Stmt* node) {
    const auto* part = llvm::dyn_cast<clang::Expr>(node);
    return part && part->IgnoreParens() != source && !plan_.catalog.sites_of(part).empty();
  });
  return !gathers && is_whole_and_followed(assignment.getLHS()) && is_whole_and_followed(source);
}

// In `int x = tile[i]; if (i < n) sum += x;` the read does no harm until the variable is used.
const FunctionRewriter::Pending* FunctionRewriter::postpone_check(const clang::Expr& value, uint32_t site) {
  if (!plan_.source.tracks_written || !plan_.follows(site) || !value.getType()->isArithmeticType()) return nullptr;
  const clang::VarDecl* variable =
      variable_given(value, parents_.getParentIgnoreParenImpCasts(const_cast<clang::Expr*>(&value)));
  if (!variable || plan_.catalog.variable_of(variable)) return nullptr;
  const bool changes = any_node(function_.getBody(), [&](const clang::Stmt* node) {
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node);
    return name && name->getDecl() == variable &&
           !llvm::isa_and_nonnull<clang::ImplicitCastExpr>(parents_.getParentIgnoreParens(name));
  });
  if (changes) return nullptr;
  const Pending& pending = pending_[variable] = {fresh("u"), site};
  declarations_ += fmt::format("__clv_unwritten {} = {{0, __CLV_NO_OBJECT}};\n", pending.name);
  return &pending;
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_use(const clang::ImplicitCastExpr& read) {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(read.getSubExpr()->IgnoreParens());
  const auto pending = pending_.find(name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr);
  if (pending == pending_.end()) return std::nullopt;
  const auto& [holder, site] = pending->second;
  // The statement expression keeps the comma from being taken for part of a vector literal.
  return fmt::format("({{ __clv_consume(__clv, {}, {}, {}); {}; }})", plan_.slot_of(site), holder,
                     plan_.site(site).width, source_.text(&read));
}

}  // namespace clvet::compiler
