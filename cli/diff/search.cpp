#include "cli/diff/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/diff/alignment.hpp"
#include "cli/diff/wording.hpp"
#include "common/base/byte_range.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

/// Holds one operand of a pair of steps, with its input or its output in each run.
struct OperandDifference {
  bool is_value() const { return a->storage == 0; }
  std::string name() const { return a->name.empty() ? a->text : a->name; }
  std::string describe() const { return a->name.empty() ? a->text : fmt::format("'{}' (argument {})", a->name, index); }

  size_t index = 0;
  const stored::Operand* a = nullptr;
  const stored::Operand* b = nullptr;
  const stored::Contents* in_a = nullptr;
  const stored::Contents* in_b = nullptr;
  Comparison comparison;
};

/// Counts the steps that have something in common, and remembers the first.
struct Remark {
  void add(const RecordedStep& step) {
    if (count++ == 0) first = describe(step);
  }

  uint64_t count = 0;
  std::string first;
};

/// Another version of the program may have other parameters.
const stored::Operand* counterpart(const stored::Step& a, size_t index, const stored::Step& b) {
  if (a.operands.size() == b.operands.size()) return &b.operands[index];
  const auto found = std::ranges::find(b.operands, a.operands[index].name, &stored::Operand::name);
  return found != b.operands.end() && !found->name.empty() ? &*found : nullptr;
}

std::string extent_text(const stored::Contents* contents) {
  if (contents == nullptr || contents->count == 0) return "nothing";
  return fmt::format("elements {} to {} of type {}", contents->first, contents->first + contents->count - 1,
                     contents->type.name);
}

std::string one_sided_elements(const OperandDifference& each) {
  if (each.in_a == nullptr || each.in_b == nullptr || each.in_a->type.size != each.in_b->type.size) return {};
  const ByteRange a = ByteRange::sized(each.in_a->first, each.in_a->count);
  const ByteRange b = ByteRange::sized(each.in_b->first, each.in_b->count);
  if (a == b) return {};
  const uint64_t first = a.begin != b.begin ? std::min(a.begin, b.begin) : std::min(a.end, b.end);
  return fmt::format("first at {}[{}]: only one run writes it, as with {} in all", each.name(), first,
                     counted(a.size() + b.size() - 2 * a.intersect(b).size(), "element"));
}

std::string why_it_ends(const RecordedRun& run) {
  for (const auto& process : run.processes) {
    if (process->end && process->end->is_full) return fmt::format("the recording of {} reached its limit", run.label);
    if (!process->end && process->header.test.empty()) return fmt::format("a process of {} died", run.label);
  }
  return {};
}

class Search {
 public:
  Search(const RecordedRun& a, const RecordedRun& b, double tolerance) : a_(a), b_(b), rules_{tolerance} {}

  SearchResult run(bool b_goes_on) {
    const bool is_concurrent = a_.is_concurrent || b_.is_concurrent;
    compare_launches(align(a_.launches, b_.launches, is_concurrent), is_concurrent, b_goes_on);
    if (!result_.finding && !b_goes_on) compare_transfers(is_concurrent);
    add_notes();
    return std::move(result_);
  }

 private:
  void compare_launches(const std::vector<const RecordedStep*>& partners, bool is_concurrent, bool b_goes_on) {
    std::vector<bool> is_paired(b_.launches.size());
    const RecordedStep* only_in_a = nullptr;
    for (const RecordedStep& launch : a_.launches) {
      const RecordedStep* partner = partners[launch.index];
      if (partner == nullptr && only_in_a == nullptr) only_in_a = &launch;
      if (partner == nullptr) continue;
      is_paired[partner->index] = true;
      if (only_in_a != nullptr && !b_goes_on) continue;
      compare_launch({a_, launch, b_, *partner});
      if (result_.finding) return;
      ++result_.launches_that_agree;
    }
    const size_t extra = std::ranges::find(is_paired, false) - is_paired.begin();
    const RecordedStep* only_in_b = extra < b_.launches.size() ? &b_.launches[extra] : nullptr;
    if (only_in_b == nullptr && (only_in_a == nullptr || b_goes_on)) return;
    report_shape(only_in_a, only_in_b, is_concurrent);
  }

  void report_shape(const RecordedStep* in_a, const RecordedStep* in_b, bool is_concurrent) {
    const auto has = [&](const RecordedRun& run, const RecordedStep* step) {
      const std::string_view lack = is_concurrent ? "no other launch" : "no more launches";
      return fmt::format("{} has {}", run.label, step != nullptr ? describe(*step) : lack);
    };
    FindingRecord& finding = result_.finding.emplace(difference_at(
        in_a != nullptr ? *in_a : *in_b,
        fmt::format("the runs stop matching in shape after {}: {}, and {}",
                    counted(result_.launches_that_agree, "launch", "launches"), has(a_, in_a), has(b_, in_b))));
    finding.details.push_back(fmt::format("{} has {} in all, and {} has {}", a_.label,
                                          counted(a_.launches.size(), "launch", "launches"), b_.label,
                                          b_.launches.size()));
    for (const RecordedRun* run : {&a_, &b_}) {
      if (std::string why = why_it_ends(*run); !why.empty()) finding.details.push_back(std::move(why));
    }
    add_earlier_causes(finding);
  }

  /// Returns the operands whose inputs differ, or those whose outputs do.
  std::vector<OperandDifference> differences(const StepPair& pair, bool of_outputs) {
    std::vector<OperandDifference> found;
    ComparisonRules rules = rules_;
    rules.ignores_addresses = !of_outputs;
    bool has_gap = false;
    for (size_t index = 0; index < pair.a.step->operands.size(); ++index) {
      OperandDifference each{index, &pair.a.step->operands[index], counterpart(*pair.a.step, index, *pair.b.step)};
      if (each.b == nullptr) continue;
      const auto id = of_outputs ? &stored::Operand::output : &stored::Operand::input;
      if (each.a->*id == 0 && each.b->*id == 0) continue;
      each.in_a = pair.a.process->find_contents(each.a->*id);
      each.in_b = pair.b.process->find_contents(each.b->*id);
      const bool has_both = each.in_a != nullptr && each.in_b != nullptr;
      each.comparison =
          has_both ? compare(*each.in_a, *each.in_b, rules) : Comparison{Comparison::Outcome::incomparable};
      const Comparison::Outcome outcome = each.comparison.outcome;
      if (outcome == Comparison::Outcome::rounding) rules_.has_seen_rounding = true;
      const bool is_gap = outcome == Comparison::Outcome::incomparable && of_outputs;
      if (each.comparison.differs() || (is_gap && writes_other_extent(each))) {
        found.push_back(std::move(each));
      } else {
        has_gap |= is_gap;
      }
    }
    if (has_gap) incomplete_.add(pair.a);
    return found;
  }

  static bool writes_other_extent(const OperandDifference& each) {
    const auto is_known = [](const stored::Operand& operand, const stored::Contents* contents) {
      return !operand.writes || (operand.writes_all_output && contents != nullptr);
    };
    return is_known(*each.a, each.in_a) && is_known(*each.b, each.in_b);
  }

  void compare_launch(const StepPair& pair) {
    std::vector<OperandDifference> inputs = differences(pair, false);
    std::erase_if(inputs, [&](const OperandDifference& input) {
      const bool is_copy = reorderings_.count != 0 && input.comparison.outcome == Comparison::Outcome::reordered;
      if (is_copy) reordered_storages_.emplace(pair.a.process, input.a->storage);
      return is_copy;
    });
    const std::vector<OperandDifference> outputs = differences(pair, true);
    const auto is_read = [](const OperandDifference& each) {
      return each.a->reads_all_input && each.b->reads_all_input;
    };
    const auto input = std::ranges::find_if(inputs, is_read);
    if (input != inputs.end()) return report_input(pair, *input, outputs);
    if (outputs.empty()) {
      if (!inputs.empty()) harmless_inputs_.add(pair.a);
      for (const stored::Operand& operand : pair.a.step->operands) {
        if (operand.writes_all_output) reordered_storages_.erase({pair.a.process, operand.storage});
      }
    } else if (!inputs.empty()) {
      report_input(pair, inputs.front(), outputs);
    } else if (!excuse_by_atomics(pair, outputs)) {
      const auto is_no_reordering = [](const OperandDifference& each) {
        return each.comparison.outcome != Comparison::Outcome::reordered;
      };
      report_output(pair, *std::ranges::find_if(outputs, is_no_reordering), outputs.size() - 1);
    }
  }

  bool excuse_by_atomics(const StepPair& pair, const std::vector<OperandDifference>& outputs) {
    const auto is_reordered = [](const OperandDifference& each) {
      return each.comparison.outcome == Comparison::Outcome::reordered;
    };
    const auto uses_reordered = [&](const stored::Operand& operand) {
      return (operand.reads || !operand.writes_all_output) &&
             reordered_storages_.contains({pair.a.process, operand.storage});
    };
    if (std::ranges::all_of(outputs, is_reordered)) {
      reorderings_.add(pair.a);
    } else if (FindingRecord unused{.kernel = KernelRecord()};
               std::ranges::any_of(pair.a.step->operands, uses_reordered) && !add_source_change(unused, pair)) {
      after_reorderings_.add(pair.a);
    } else {
      return false;
    }
    for (const OperandDifference& output : outputs) reordered_storages_.emplace(pair.a.process, output.a->storage);
    return true;
  }

  FindingRecord& report(const StepPair& pair, const OperandDifference& each, std::string message) {
    FindingRecord& finding = result_.finding.emplace(difference_at(pair.b, std::move(message)));
    if (!each.comparison.differs()) {
      finding.details.push_back(fmt::format("it writes {} in {}, and {} in {}", extent_text(each.in_a), a_.label,
                                            extent_text(each.in_b), b_.label));
      if (std::string line = one_sided_elements(each); !line.empty()) finding.details.push_back(std::move(line));
    } else if (each.is_value()) {
      finding.details.push_back(
          fmt::format("{} is {} in {}, {} in {}", each.name(), each.a->text, a_.label, each.b->text, b_.label));
    } else {
      finding.details = describe(each.comparison, each.name(), *each.in_a, *each.in_b, a_.label, b_.label);
      result_.map = each.comparison.map;
      result_.map->object = each.describe();
    }
    if (pair.a.step->kernel != 0) {
      finding.details.push_back(fmt::format("it is launch {} of {} in {}, and those before it agree", pair.a.index + 1,
                                            a_.launches.size(), a_.label));
    }
    return finding;
  }

  void report_input(const StepPair& pair, const OperandDifference& input,
                    const std::vector<OperandDifference>& outputs) {
    const auto origin = pair.b.process->sites.find(input.b->origin);
    const bool names_upload = !input.is_value() && origin != pair.b.process->sites.end();
    FindingRecord& finding =
        report(pair, input,
               fmt::format("{} gets {} in {}{}", describe(pair.b), input.is_value() ? "another value" : "other data",
                           input.describe(), names_upload ? ", uploaded by " + origin->second.call : ""));
    add_origin(finding, pair.b, *input.b, input.is_value() ? "argument set" : "data came from");
    finding.details.push_back(outputs.empty() ? "its outputs still agree"
                                              : fmt::format("its output {} differs too", outputs.front().describe()));
    add_earlier_causes(finding);
    finding.help = "the difference arises before this launch, where the host works the value out";
  }

  void report_output(const StepPair& pair, const OperandDifference& output, size_t others) {
    FindingRecord& finding = report(
        pair, output,
        fmt::format("{} writes other values to {}, although its inputs agreed", describe(pair.b), output.describe()));
    if (others != 0)
      finding.details.push_back(counted(others, "other output differs", "other outputs differ") + " too");
    add_circumstances(finding, pair);
    add_earlier_causes(finding);
  }

  void add_earlier_causes(FindingRecord& finding) const {
    if (rules_.has_seen_rounding) {
      finding.details.emplace_back("some values so far differed within the tolerance, and such errors can grow");
    }
    if (reorderings_.count != 0) {
      finding.details.push_back(fmt::format("this may follow from the legal reordering in {}", reorderings_.first));
    }
  }

  // The other transfers have been compared as the inputs of launches, which give them a type.
  void compare_transfers(bool is_concurrent) {
    const std::vector<const RecordedStep*> partners = align(a_.unused_transfers, b_.unused_transfers, is_concurrent);
    for (const RecordedStep& transfer : a_.unused_transfers) {
      if (partners[transfer.index] == nullptr) {
        unpaired_transfers_.add(transfer);
        continue;
      }
      const StepPair pair{a_, transfer, b_, *partners[transfer.index]};
      const std::vector<OperandDifference> outputs = differences(pair, true);
      if (outputs.empty()) continue;
      // Bytes have no tolerance and no order, and the host may have made them from a launch's output.
      if (rules_.has_seen_rounding || reorderings_.count != 0) {
        unpaired_transfers_.add(transfer);
        continue;
      }
      report(pair, outputs.front(),
             fmt::format("{} writes other data to {}", transfer.name(), outputs.front().describe()));
      return;
    }
  }

  void add_notes() {
    const auto note = [&](const Remark& remark, std::string_view text) {
      if (remark.count == 0) return;
      const std::string others = remark.count > 1 ? fmt::format(" and {} more", remark.count - 1) : "";
      result_.notes.push_back(fmt::format("{}{}: {}", remark.first, others, text));
    };
    note(reorderings_, "the same values in another order, which is legal since the kernel uses atomics");
    note(after_reorderings_, "not judged, because the input had been reordered by atomics");
    note(harmless_inputs_, "uploaded data differs where it made no difference to the outputs");
    note(incomplete_, "compared only in part, because an output was not read or covers other bytes in the other run");
    note(unpaired_transfers_,
         "not judged, because no launch uses the data and the other run has nothing exactly like it");
    if (result_.finding) return;
    if (rules_.has_seen_rounding) {
      result_.notes.push_back(fmt::format("some values differ within the tolerance of {}", rules_.tolerance));
    }
    for (const RecordedRun* run : {&a_, &b_}) {
      if (std::string why = why_it_ends(*run); !why.empty()) result_.notes.push_back(std::move(why));
    }
  }

  const RecordedRun& a_;
  const RecordedRun& b_;
  ComparisonRules rules_;
  SearchResult result_;
  std::set<std::pair<const stored::Results*, uint64_t>> reordered_storages_;
  Remark reorderings_;
  Remark after_reorderings_;
  Remark harmless_inputs_;
  Remark incomplete_;
  Remark unpaired_transfers_;
};

}  // namespace

SearchResult find_first_difference(const RecordedRun& a, const RecordedRun& b, double tolerance, bool b_goes_on) {
  return Search(a, b, tolerance).run(b_goes_on);
}

}  // namespace clvet::cli
