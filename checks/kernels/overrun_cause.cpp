#include "checks/kernels/overrun_cause.hpp"

#include <cstring>

#include "checks/kernels/launch_wording.hpp"
#include "checks/kernels/overrun_advice.hpp"
#include "layer/model/causes.hpp"
#include "prover/cause/index_values.hpp"

namespace clvet::checks {
namespace {

using proof::IndexValues;

const Memory* memory_of(const Launch& launch, ObjectRef object) {
  return object.kind == ObjectRef::Kind::parameter ? launch.arguments()[object.index].memory() : nullptr;
}

std::string skipped_site(const Launch& launch, uint32_t site) {
  return cause::of_launch(fmt::format("site {}", site), launch);
}

/// One repair mends all the overruns that were proven for the launch.
std::string mended(const Launch& launch) { return cause::of_launch("mended", launch); }

void follow_index_source(Finding& finding, const Launch& launch, const KernelFault& fault) {
  const std::vector<SummaryAccess>& accesses = launch.info().summary.accesses;
  for (const SummaryAccess& access : accesses) {
    if (access.site != fault.site || access.index_source == kNoSite) continue;
    finding.follows_from(skipped_site(launch, access.index_source));
    const auto load = std::ranges::find(accesses, access.index_source, &SummaryAccess::site);
    const Memory* memory = load != accesses.end() ? memory_of(launch, proof::object_reached_by(*load)) : nullptr;
    if (memory == nullptr) continue;
    finding.follows_from(cause::spoiled(*memory))
        .follows_from(cause::unwritten(*memory))
        .follows_from(cause::misread(*memory));
    if (fault.evidence == Evidence::device) finding.shares_cause(cause::of_object("holds a bad index", memory->label));
  }
}

void name_circumstances(Finding& finding, const Launch& launch, const KernelFault& fault) {
  const Memory* memory = memory_of(launch, fault.object);
  if (memory != nullptr) finding.follows_from(cause::misread(*memory)).leads_to(cause::overrun(*memory));
  finding.follows_from(cause::garbled_argument(*launch.kernel));
  if (fault.evidence == Evidence::proof) finding.follows_from(mended(launch));
  const std::string object = memory != nullptr ? memory->describe() : object_name(launch, fault.object);
  finding.shares_cause(fmt::format("overrun {} {} {}", *launch.kernel->name, object, fault.offset < 0));
  if (fault.width != 0) {
    const std::string index =
        fmt::format("index {} {}", fmt::join(fault.work_item, " "), fault.offset / Wide{fault.width});
    finding.shares_cause(cause::of_launch(index, launch));
  }
  if (memory != nullptr && fault.reach) finding.shares_cause(cause::short_of(*memory, *fault.reach));
  follow_index_source(finding, launch, fault);
  if (fault.evidence == Evidence::device) finding.follows_from(cause::divergence(*launch.kernel));
  if (launch.access(fault.site).reads)
    finding.leads_to(cause::skipped_read(launch)).leads_to(skipped_site(launch, fault.site));
}

/// The summary may know where a value was loaded but not the value, or the other way round. The buffer has the rest.
void complete_from_contents(IndexValues::Load& load, const Launch& launch, const KernelFault& fault) {
  const bool lacks_one = load.offset.has_value() != load.value.has_value();
  if (!lacks_one || fault.read_back == nullptr || load.size == 0 || load.size > sizeof(uint64_t)) return;
  const std::string contents = fault.read_back(launch, load.object.index).value_or("");
  const auto bits_at = [&](size_t offset) {
    uint64_t bits = 0;
    std::memcpy(&bits, contents.data() + offset, load.size);
    return bits;
  };
  const unsigned spare_bits = 64 - 8 * load.size;
  const TypeInfo& type = launch.access(load.site).type;
  if (load.offset) {
    if (*load.offset < 0 || *load.offset + load.size > contents.size() || type.number == NumberKind::other) return;
    const uint64_t bits = bits_at(static_cast<size_t>(*load.offset));
    const bool is_signed = type.number == NumberKind::signed_integer;
    load.value = is_signed ? Wide{static_cast<int64_t>(bits << spare_bits) >> spare_bits} : Wide{bits};
    return;
  }
  const uint64_t wanted = static_cast<uint64_t>(*load.value) << spare_bits >> spare_bits;
  std::vector<size_t> places;
  for (size_t offset = 0; offset + load.size <= contents.size() && places.size() < 2; offset += load.size) {
    if (bits_at(offset) == wanted) places.push_back(offset);
  }
  if (places.size() == 1) load.offset = places.front();
}

/// Returns text such as "cells[7]" or "bodies[2].parent".
std::string element_text(const Launch& launch, const IndexValues::Load& load) {
  const std::string& name = object_name(launch, load.object);
  const bool is_parameter = load.object.kind == ObjectRef::Kind::parameter;
  const uint64_t size = is_parameter ? launch.parameter(load.object.index).type.size
                                     : launch.program_info().variables[load.object.index].element.size;
  if (!load.offset || *load.offset < 0 || size == 0) return fmt::format("an element of '{}'", name);
  std::string element = fmt::format("{}[{}]", name, *load.offset / size);
  if (!is_parameter) return element;
  const std::vector<Member>& members = launch.parameter(load.object.index).layout.members;
  const auto member = std::ranges::find(members, static_cast<uint64_t>(*load.offset % size), &Member::offset);
  return member != members.end() ? element + "." + member->name : element;
}

void name_last_writer(Finding& finding, const Launch& launch, const IndexValues::Load& load, const Memory& memory) {
  const size_t parameter = load.object.index;
  if (parameter >= launch.earlier_writes.size()) return;
  const uint64_t start = memory.offset + launch.proof_arguments[parameter].before;
  const ByteRange bytes =
      load.offset ? ByteRange::sized(start + static_cast<uint64_t>(*load.offset), load.size) : memory.bytes();
  const WriteHistory& history = launch.earlier_writes[parameter];
  const std::string& name = object_name(launch, load.object);
  if (const Write* write = history.last_of(bytes)) {
    finding.detail("'{}' was last written by {}", name, write->describe())
        .see(fmt::format("'{}' written", name), write->call_stack);
  } else if (history.is_complete() && !memory.has_unseen_writers()) {
    finding.detail("no earlier command has written that since '{}' was made", name)
        .see(fmt::format("'{}' made", name), memory.made);
  }
  if (!launch.verdict->uses[parameter].written.bytes.empty()) finding.detail("this launch writes '{}' too", name);
}

void describe_load(Finding& finding, const Launch& launch, const KernelFault& fault, IndexValues::Load load) {
  if (load.object.kind == ObjectRef::Kind::unknown) return;
  const Memory* memory = memory_of(launch, load.object);
  if (memory != nullptr) complete_from_contents(load, launch, fault);
  finding.in_kernel(*launch.kernel, launch.access(load.site).span, "the index is loaded here")
      .detail("the index comes from {}{}", element_text(launch, load),
              load.value ? fmt::format(", which holds {}", *load.value) : "");
  if (memory != nullptr) name_last_writer(finding, launch, load, *memory);
}

std::string equations(const std::vector<IndexValues::Named>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const IndexValues::Named& each : values) texts.push_back(fmt::format("{} = {}", each.name, each.value));
  return fmt::format("{}", fmt::join(texts, ", "));
}

void describe_index(Finding& finding, const Launch& launch, const KernelFault& fault, const IndexValues& values) {
  if (!values.variables.empty() && !values.inputs.empty()) {
    finding.detail("that work-item has {}, from {}", equations(values.variables), equations(values.inputs));
  } else if (!values.variables.empty() || !values.inputs.empty()) {
    finding.detail("that work-item has {}{}", equations(values.variables), equations(values.inputs));
  }
  for (const IndexValues::Load& load : values.loads) describe_load(finding, launch, fault, load);
}

void investigate_overrun(Finding& finding, const KernelFault& fault) {
  const Launch& launch = *finding.launch;
  if (!finding.follows.empty() || !launch.info().summary.failure.empty()) return;
  const std::shared_ptr<const Explanation> explanation = launch.model().explanation();
  if (!explanation->summary.failure.empty()) return;

  proof::Trial trial{launch.model().program,
                     launch.info(),
                     launch.range,
                     {launch.proof_arguments.begin(), launch.proof_arguments.end()}};
  trial.kernel.summary = explanation->summary;
  if (launch.picked_group_size && !trial.range.local_given) {
    trial.range.local = *launch.picked_group_size;
    trial.range.local_given = true;
  }
  describe_index(finding, launch, fault, proof::find_index_values(trial, fault));
  if (const std::optional<proof::Repair> repair = proof::find_repair(trial, fault, *explanation)) {
    advise_on_repair(finding, launch, fault, *repair, *explanation);
    finding.leads_to(mended(launch));
  }
}

}  // namespace

void trace_overrun(Finding& finding, const KernelFault& fault) {
  finding.rank = Rank::fault;
  name_circumstances(finding, *finding.launch, fault);
  finding.investigate = [fault](Finding& overrun) { investigate_overrun(overrun, fault); };
}

}  // namespace clvet::checks
