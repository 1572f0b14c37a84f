#include "compiler/opencl_c/summary/access_recorder.hpp"

#include <algorithm>

#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

/// Says whether reading or writing the whole of a type may leave some of its bytes alone.
bool has_padding(clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return type->isRecordType() || (vector && vector->getNumElements() == 3);
}

/// Says whether a short calculation gives the node from ids and constants. An argument would make the verdict depend on
/// scalars that are merely stored.
bool comes_from_ids(const Graph& graph, NodeId node, int depth = 4) {
  if (node == kNoNode) return true;
  const Node& n = graph[node];
  if (n.op < Op::convert) return n.op == Op::constant || (n.op >= Op::global_id && n.op <= Op::global_offset);
  const auto is_simple = [&](NodeId operand) { return comes_from_ids(graph, operand, depth - 1); };
  return depth > 0 && std::ranges::all_of(n.operands, is_simple);
}

}  // namespace

SummaryAccess& AccessRecorder::record(uint32_t site, Place place, NodeId width) {
  const AccessSite& described = catalog_.program().sites[site];
  SummaryAccess access{.site = site,
                       .object = static_cast<uint32_t>(described.space),
                       .reads = described.reads,
                       .writes = described.writes,
                       .fences_before = static_cast<uint32_t>(fences_.size()),
                       .guard = state_.live() ? state_.guard() : Graph::kFalse};
  if (width != kNoNode) {
    access.offset = place.offset;
    access.end = graph_.binary(Op::add, place.offset, width);
  }
  std::vector<NamedValue> values = inquest_.name_values ? inquest_.name_values(site) : std::vector<NamedValue>();
  accesses_.push_back({access, place.object, std::max(described.alignment, 1U), kNoNode, std::move(values)});
  return accesses_.back().access;
}

void AccessRecorder::record_lvalue(const clang::Expr* lvalue, Place place) {
  for (const uint32_t number : catalog_.sites_of(lvalue)) {
    const AccessSite& site = catalog_.program().sites[number];
    const size_t lanes = swizzle_of(lvalue).lanes.size();
    SummaryAccess& access =
        record(number, memory_.advance(place, catalog_.site(number).lane_offset), graph_.constant(site.width));
    access.is_sparse = lanes > 0 ? lanes > 1 : has_padding(lvalue->getType());
    for (InnerSubscript& inner : inner_subscripts_of(lvalue)) {
      const auto index = indices_.find(inner.index);
      if (index == indices_.end() || Interval{0, inner.length - 1}.contains(graph_.range(index->second))) continue;
      access.inner_indices.push_back({index->second, inner.length, std::move(inner.array)});
    }
  }
}

// `accessed` has just been recorded.
void AccessRecorder::note_contents(const clang::Expr* accessed, const Value& value) {
  if (!catalog_.sites_of(accessed).empty() && !value.empty()) accesses_.back().contents = value[0].number;
}

void AccessRecorder::note_stored(const clang::Expr* target, const Value& value) {
  const llvm::ArrayRef<uint32_t> sites = catalog_.sites_of(target);
  if (sites.size() != 1 || value.size() != 1) return;
  const AccessSite& site = catalog_.program().sites[sites[0]];
  const Scalar& scalar = value[0];
  const bool is_number = scalar.kind == Scalar::Kind::integer || scalar.kind == Scalar::Kind::whole_float;
  if (site.space == AddressSpace::private_ || !is_number || scalar.size != site.width) return;
  if (comes_from_ids(graph_, scalar.number)) accesses_.back().access.stored = scalar.number;
}

void AccessRecorder::note_loaded(const clang::Expr* accessed, const Value& value) {
  note_contents(accessed, value);
  if (catalog_.sites_of(accessed).empty()) return;
  for (const Scalar& scalar : value) {
    if (scalar.kind == Scalar::Kind::integer && graph_[scalar.number].op == Op::opaque) {
      accesses_.back().values.push_back({.offset = scalar.offset, .node = scalar.number});
    }
  }
}

// `source` has just been evaluated, to be stored as it is. Returns false when it is not a read of memory.
bool AccessRecorder::mark_as_copied(const clang::Expr* source) {
  const llvm::ArrayRef<uint32_t> sites = catalog_.sites_of(source->IgnoreParenLValueCasts());
  if (sites.empty() || accesses_.empty()) return false;
  SummaryAccess& latest = accesses_.back().access;
  if (latest.site != sites.front() || latest.writes) return false;
  latest.only_copies = true;
  return true;
}

}  // namespace clvet::compiler
