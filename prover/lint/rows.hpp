// Finds the flattened indices, such as `y * pitch + x`, whose column leaves its row.
#pragma once

#include <optional>
#include <vector>

#include "prover/judge/guard_stack.hpp"
#include "prover/lint/sums.hpp"
#include "prover/search/search.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// Overlapping windows, halos of a line and headers give the same arithmetic on purpose. So an address is judged only
/// where the kernel and the size of the object both suggest rows.
class RowChecker {
 public:
  RowChecker(const Plan& plan, GuardStack& guards, Search& search) : plan_(plan), guards_(guards), search_(search) {}

  void begin(const Inputs& inputs, StepBudget& budget);
  std::optional<RowOverrun> find_overrun(const SummaryAccess& access);

 private:
  /// This reads an address as rows of one pitch, plus a column.
  struct Layout {
    Wide pitch = 0;
    std::vector<Summand> row;
    std::vector<Summand> column;
    Wide shift = 0;  // the part of the column that all work-items share
  };

  const Sum& sum_for(const SummaryAccess& access);
  std::optional<Layout> layout_of(const Sum& sum, Wide pitch) const;
  bool is_grid(const SummaryAccess& access, const Layout& layout);
  bool has_neighbour(const SummaryAccess& access, const Layout& layout);
  bool tests_flat_index(NodeId guard, uint8_t row_ids, uint8_t column_ids) const;
  std::optional<RowOverrun> find_overrun(const SummaryAccess& access, const Layout& layout);
  std::optional<RowOverrun> find_overrun_in_line(const SummaryAccess& access);
  std::optional<Wide> find_column(const SummaryAccess& access, const Layout& layout, Interval wanted);
  Linear form_of(const std::vector<Summand>& terms);
  uint8_t ids_of(const std::vector<Summand>& terms) const;
  Wide size_of_object(const SummaryAccess& access) const;

  const Plan& plan_;
  GuardStack& guards_;
  Search& search_;
  const Inputs* inputs_ = nullptr;
  StepBudget* budget_ = nullptr;
  std::vector<std::optional<Sum>> sums_;  // by access
};

}  // namespace clvet::proof
