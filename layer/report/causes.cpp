#include "layer/report/causes.hpp"

#include "layer/model/causes.hpp"

namespace clvet {
namespace {

constexpr size_t kMostCircumstances = 100'000;

/// Two findings of one of these checks about one object have one cause.
constexpr std::array kOnePerObject{
    CheckId::use_after_release,    CheckId::uninitialized_read,  CheckId::kernel_access_flags, CheckId::queue_hazard,
    CheckId::host_ptr_freed,       CheckId::svm_invalid_pointer, CheckId::svm_unmapped_access, CheckId::svm_free_in_use,
    CheckId::map_access_violation, CheckId::buffer_type_mismatch};
/// These share a cause when they are about one mapping.
constexpr std::array kOfMappings{CheckId::used_while_mapped, CheckId::map_overlap, CheckId::map_leak};
/// After an error of these, a command does not write what it should.
constexpr std::array kSpoiling{CheckId::kernel_out_of_bounds,   CheckId::kernel_misaligned,
                               CheckId::transfer_out_of_bounds, CheckId::invalid_work_size,
                               CheckId::kernel_arg_unset,       CheckId::invalid_argument,
                               CheckId::use_after_release,      CheckId::context_mismatch,
                               CheckId::barrier_divergence,     CheckId::struct_layout_mismatch};
/// These find fault with data, which an earlier mistake may have left behind.
constexpr std::array kOfData{CheckId::uninitialized_read, CheckId::division_by_zero, CheckId::first_nan,
                             CheckId::signed_overflow};

bool is_of(const Finding& finding, std::span<const CheckId> checks) {
  return std::ranges::count(checks, finding.check->number) > 0;
}

/// Visits the memory that the launch may read, or may write.
template <class Visit>
void each_memory(const Launch& launch, bool written, Visit visit) {
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const Memory* memory = launch.arguments()[index].memory();
    const proof::ArgumentUse* use = launch.verdict ? &launch.verdict->uses[index] : nullptr;
    if (memory != nullptr && (use == nullptr || !(written ? use->written : use->read).bytes.empty())) visit(*memory);
  }
}

std::string in_region(const Finding& finding, const std::string& circumstance) {
  return fmt::format("{} {}", finding.call_stack->region, circumstance);
}

}  // namespace

void add_general_causes(Finding& finding) {
  finding.leads_to(cause::call(*finding.call_stack));
  if (is_of(finding, kOnePerObject) && !finding.objects.empty()) {
    finding.shares_cause(fmt::format("{} {}", finding.check->id, finding.objects.front()));
  }
  if (is_of(finding, kOfMappings) && !finding.objects.empty()) {
    const auto mapped = std::ranges::find(finding.related, "mapped", &RelatedPlace::label);
    const CallStack map = mapped != finding.related.end() ? mapped->call_stack : *finding.call_stack;
    finding.shares_cause(fmt::format("mapping {} {}", map.id, finding.objects.front()));
  }
  if (is_of(finding, kSpoiling) && finding.severity == Severity::error) {
    if (finding.launch) {
      each_memory(*finding.launch, true, [&](const Memory& memory) { finding.leads_to(cause::spoiled(memory)); });
    } else {
      for (const std::string& object : finding.objects) finding.leads_to(cause::spoiled(object));
    }
  }
  if (!is_of(finding, kOfData)) return;
  for (const std::string& object : finding.objects) finding.follows_from(cause::spoiled(object));
  if (!finding.launch || finding.check->number == CheckId::uninitialized_read) return;
  finding.follows_from(cause::skipped_read(*finding.launch))
      .follows_from(cause::garbled_argument(*finding.launch->kernel));
  each_memory(*finding.launch, false, [&](const Memory& memory) {
    finding.follows_from(cause::spoiled(memory))
        .follows_from(cause::unwritten(memory))
        .follows_from(cause::misread(memory));
  });
}

CauseTable::Cause* CauseTable::cause_of(const Finding& finding) {
  for (const std::string& circumstance : finding.causes) {
    const auto key = keys_.find(in_region(finding, circumstance));
    if (key != keys_.end()) return &causes_.at(key->second);
  }
  return nullptr;
}

void CauseTable::add(const Finding& finding, const FindingRecord& record) {
  if (record.severity == Severity::note || keys_.size() >= kMostCircumstances) return;
  if (record.follows.empty()) causes_.try_emplace(record.key, Cause{record.key, record.id});
  for (const std::string& circumstance : finding.effects) {
    keys_.try_emplace(in_region(finding, circumstance), record.follows.empty() ? record.key : record.follows);
  }
}

}  // namespace clvet
