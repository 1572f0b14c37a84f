#include "prover/lint/rows.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace clvet::proof {
namespace {

// A pitch of fewer elements is more likely that of interleaved channels.
constexpr Wide kFewestColumns = 4;
constexpr Wide kFewestLoopedColumns = 16;

}  // namespace

void RowChecker::begin(const Inputs& inputs, StepBudget& budget) {
  inputs_ = &inputs;
  budget_ = &budget;
  sums_.assign(plan_.kernel.summary.accesses.size(), std::nullopt);
  search_.witness().move_to({});
}

const Sum& RowChecker::sum_for(const SummaryAccess& access) {
  std::optional<Sum>& sum = sums_[&access - plan_.kernel.summary.accesses.data()];
  if (!sum) sum = sum_of(access.offset, plan_, search_.witness(), *budget_);
  return *sum;
}

uint8_t RowChecker::ids_of(const std::vector<Summand>& terms) const {
  uint8_t ids = 0;
  for (const Summand& term : terms) ids |= plan_.sources[term.node].ids;
  return ids;
}

Linear RowChecker::form_of(const std::vector<Summand>& terms) {
  Linear form;
  for (const Summand& term : terms) form = form + guards_.context().value(term.node) * term.factor;
  return form;
}

Wide RowChecker::size_of_object(const SummaryAccess& access) const {
  const bool is_variable = access.target == SummaryAccess::Target::variable;
  return is_variable ? plan_.program.variables[access.object].size : inputs_->extent_of(access.object).high;
}

std::optional<RowOverrun> RowChecker::find_overrun(const SummaryAccess& access) {
  const Sources& from = plan_.sources[access.offset];
  if (from.data || from.ids == 0 || !access.inner_indices.empty()) return std::nullopt;
  const Sum& sum = sum_for(access);
  if (!sum.is_known) return std::nullopt;
  if (sum.varying.size() == 1) return find_overrun_in_line(access);
  std::set<Wide> pitches;
  for (const Summand& term : sum.varying) pitches.insert(magnitude(term.factor));
  for (const Wide pitch : pitches) {
    const std::optional<Layout> layout = layout_of(sum, pitch);
    if (!layout || !is_grid(access, *layout)) continue;
    if (std::optional<RowOverrun> overrun = find_overrun(access, *layout)) return overrun;
  }
  return std::nullopt;
}

std::optional<RowChecker::Layout> RowChecker::layout_of(const Sum& sum, Wide pitch) const {
  Layout layout{.pitch = pitch, .shift = sum.constant};
  Wide widest_id_step = 0;
  Wide widest_step = 0;
  Wide narrowest_step = pitch;
  for (const Summand& term : sum.varying) {
    const Wide step = magnitude(term.factor);
    if (step >= pitch && step % pitch != 0) return std::nullopt;
    (step >= pitch ? layout.row : layout.column).push_back(term);
    narrowest_step = std::min(narrowest_step, step);
    if (step < pitch) widest_step = std::max(widest_step, step);
    if (step < pitch && plan_.sources[term.node].ids != 0) widest_id_step = std::max(widest_id_step, step);
  }
  if (pitch < kFewestColumns * narrowest_step) return std::nullopt;
  // A loop that takes wider steps than the ids walks over the real rows, of which this pitch is a multiple.
  if (widest_id_step != 0 && widest_step > widest_id_step) return std::nullopt;
  for (const Wide value : sum.arguments) {
    const auto is_this_step = [&](const Summand& term) { return magnitude(term.factor) == magnitude(value); };
    // Any other argument may say where the rows begin.
    if (value % pitch != 0 && std::ranges::none_of(layout.column, is_this_step)) return std::nullopt;
    layout.shift += value;
  }
  return layout;
}

bool RowChecker::is_grid(const SummaryAccess& access, const Layout& layout) {
  const uint8_t row_ids = ids_of(layout.row);
  const uint8_t column_ids = ids_of(layout.column);
  if ((row_ids & column_ids) != 0) {
    const auto has_quotient = [&](const Summand& column) {
      const Node& remainder = plan_.nodes[column.node];
      return remainder.op == Op::remainder && std::ranges::any_of(layout.row, [&](const Summand& row) {
               const Node& quotient = plan_.nodes[row.node];
               return quotient.op == Op::divide && quotient.operands == remainder.operands &&
                      magnitude(row.factor) == layout.pitch;
             });
    };
    return std::ranges::any_of(layout.column, has_quotient);
  }
  const bool has_two_axes = row_ids != 0 && column_ids != 0;
  const bool is_given_pitch = std::ranges::any_of(layout.row, &Summand::is_scaled_by_argument);
  if (has_two_axes && (is_given_pitch || !tests_flat_index(access.guard, row_ids, column_ids))) return true;
  // A loop over a few elements for each work-item does not make them a row.
  const bool is_wide = is_given_pitch || layout.pitch >= kFewestLoopedColumns * magnitude(layout.column[0].factor);
  return (has_two_axes || (is_wide && std::popcount(row_ids) <= 1)) && has_neighbour(access, layout);
}

// A kernel that tests the whole index, and is given no pitch, may only have used two dimensions to number one line of
// elements.
bool RowChecker::tests_flat_index(NodeId guard, uint8_t row_ids, uint8_t column_ids) const {
  budget_->spend(2);
  const Node& node = plan_.nodes[guard];
  const uint8_t ids = plan_.sources[guard].ids;
  if ((ids & row_ids) == 0 || (ids & column_ids) == 0) return false;
  if (node.op == Op::less || node.op == Op::equal) return true;
  return std::ranges::any_of(node.operands, [&](NodeId operand) {
    return operand != kNoNode && tests_flat_index(operand, row_ids, column_ids);
  });
}

// Says whether the kernel is a stencil, which also reads the row above or below.
bool RowChecker::has_neighbour(const SummaryAccess& access, const Layout& layout) {
  const auto steps_over_rows = [&](const Summand& term) {
    return plan_.sources[term.node].rounds && magnitude(term.factor) == layout.pitch;
  };
  const bool loops_over_window =
      ids_of(layout.row) != 0 && ids_of(layout.column) != 0 && std::ranges::any_of(layout.row, steps_over_rows);
  if (loops_over_window) return true;
  return std::ranges::any_of(plan_.kernel.summary.accesses, [&](const SummaryAccess& other) {
    budget_->spend(1);
    if (other.target != access.target || other.object != access.object || other.offset == kNoNode) return false;
    const Sum& sum = sum_for(other);
    const std::optional<Layout> theirs = sum.is_known ? layout_of(sum, layout.pitch) : std::nullopt;
    if (!theirs || theirs->row.size() != layout.row.size()) return false;
    const Wide distance = magnitude(theirs->shift - layout.shift);
    return 2 * distance > layout.pitch && 2 * distance < 3 * layout.pitch;
  });
}

std::optional<RowOverrun> RowChecker::find_overrun(const SummaryAccess& access, const Layout& layout) {
  if (!guards_.enter(access.guard)) return std::nullopt;
  Region& region = guards_.context().region();
  const Linear row_form = form_of(layout.row);
  const Linear column_form = form_of(layout.column) + layout.shift;
  if (!row_form.valid() || !column_form.valid()) return std::nullopt;
  const Interval rows = region.bounds(row_form);
  const Interval columns = region.bounds(column_form);
  const Wide pitch = layout.pitch;
  if (rows.single() || floor_divide(columns.low, pitch) == floor_divide(columns.high, pitch)) return std::nullopt;

  // Rows that would fill the object exactly if they did not overlap were given the wrong pitch.
  const Wide span = columns.high - columns.low + std::max<int64_t>(column_form.stride(), 1);
  const Wide size = size_of_object(access);
  const bool has_wrong_pitch = span > pitch && saturating_product((rows.high - rows.low) / pitch + 1, span) == size;
  if (!has_wrong_pitch && (size % pitch != 0 || span >= 2 * pitch)) return std::nullopt;

  const Wide middle = columns.low + std::min(span, pitch) / 2;
  const Wide start = floor_divide(middle, pitch) * pitch;
  if (!find_column(access, layout, {start, start + pitch - 1})) return std::nullopt;
  std::optional<Wide> column = find_column(access, layout, {start + pitch, columns.high});
  if (!column) column = find_column(access, layout, {columns.low, start - 1});
  if (!column) return std::nullopt;
  return RowOverrun{.site = access.site,
                    .object = object_reached_by(access),
                    .is_plane = std::popcount(static_cast<uint8_t>(ids_of(layout.column) & ~ids_of(layout.row))) > 1,
                    .pitch = static_cast<int64_t>(pitch),
                    .column = static_cast<int64_t>(*column - start),
                    .work_item = search_.witness().global_id()};
}

// A range of one dimension can run over a grid too. The reads at `i - n` and `i + n` then show the pitch for `i + 1`.
std::optional<RowOverrun> RowChecker::find_overrun_in_line(const SummaryAccess& access) {
  const Sum& sum = sum_for(access);
  const Summand& id = sum.varying[0];
  if (!sum.arguments.empty() || id.factor <= 0 || magnitude(sum.constant) != id.factor) return std::nullopt;
  std::set<Wide> distances;
  for (const SummaryAccess& other : plan_.kernel.summary.accesses) {
    budget_->spend(1);
    if (other.target != access.target || other.object != access.object || other.offset == kNoNode) continue;
    const Sum& theirs = sum_for(other);
    const bool is_alike = theirs.is_known && theirs.varying.size() == 1 && theirs.varying[0].node == id.node;
    if (is_alike && theirs.constant == 0 && theirs.arguments.size() == 1) distances.insert(theirs.arguments[0]);
  }
  const auto above = distances.lower_bound(kFewestColumns * id.factor);
  if (above == distances.end() || !distances.contains(-*above) || size_of_object(access) % *above != 0)
    return std::nullopt;

  // One work-item at the edge of a middle row stands for all.
  const Wide pitch = *above;
  const Wide columns = pitch / id.factor;
  const Wide position = inputs_->range.global[0] / 2 / columns * columns + (sum.constant > 0 ? columns - 1 : 0);
  Concrete& witness = search_.witness();
  witness.move_to({.position = {static_cast<uint64_t>(position), 0, 0}});
  const bool is_made = position < inputs_->range.global[0] && witness.value(access.guard) == 1;
  if (!is_made || witness.value(access.offset) != position * id.factor + sum.constant) return std::nullopt;
  return RowOverrun{.site = access.site,
                    .object = object_reached_by(access),
                    .pitch = static_cast<int64_t>(pitch),
                    .column = static_cast<int64_t>(sum.constant > 0 ? pitch : sum.constant),
                    .work_item = witness.global_id()};
}

// Leaves the witness at a work-item whose column is among those wanted.
std::optional<Wide> RowChecker::find_column(const SummaryAccess& access, const Layout& layout, Interval wanted) {
  if (wanted.empty()) return std::nullopt;
  Context& context = guards_.context();
  const Context::Scope scope(context);
  context.region().require_within(form_of(layout.column) + layout.shift, wanted);
  if (!search_.probe(context, {Goal::Kind::reachable, access.guard})) return std::nullopt;

  Concrete& witness = search_.witness();
  const auto total_of = [&](const std::vector<Summand>& terms) {
    Wide total = 0;
    for (const Summand& term : terms) total += term.factor * witness.value(term.node).value_or(kWideLimit);
    return total;
  };
  const Wide column = total_of(layout.column) + layout.shift;
  const bool adds_up = witness.value(access.offset) == total_of(layout.row) + column;
  return adds_up && wanted.contains(column) ? std::optional(column) : std::nullopt;
}

}  // namespace clvet::proof
