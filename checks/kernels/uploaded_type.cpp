#include "checks/kernels/uploaded_type.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>

#include "checks/kernels/launch_wording.hpp"
#include "layer/host/types/structs.hpp"
#include "layer/host/types/uploads.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks {
namespace {

using inferred_types::Sample;
using inferred_types::Scalar;

struct ScalarFacts {
  Scalar type;
  uint64_t size;
  bool is_integer;
  std::string_view name;
  std::string_view in_numpy;
};

constexpr std::array<ScalarFacts, 4> kScalars{{{Scalar::int32, 4, true, "int", "int32"},
                                               {Scalar::int64, 8, true, "long", "int64"},
                                               {Scalar::float32, 4, false, "float", "float32"},
                                               {Scalar::float64, 8, false, "double", "float64"}}};

const ScalarFacts& facts_of(Scalar type) { return kScalars[static_cast<size_t>(type)]; }

/// Says whether another argument is this number, or has this many elements.
bool is_count_of_launch(const Launch& launch, size_t but, uint64_t count) {
  for (size_t index = 0; index < launch.proof_arguments.size(); ++index) {
    const proof::Argument& argument = launch.proof_arguments[index];
    const TypeInfo& type = launch.parameter(index).type;
    uint64_t value = argument.size / std::max<uint64_t>(type.size, 1);
    if (argument.value.size() == 4 || argument.value.size() == 8)
      std::memcpy(&value, argument.value.data(), argument.value.size());
    if (index != but && value == count) return true;
  }
  return false;
}

/// Weighs what a launch's reads of one parameter say about the type that the host gave it.
class UploadEvidence {
 public:
  UploadEvidence(const Launch& launch, size_t parameter, const Sample& sample, const ScalarFacts& wanted)
      : launch_(launch),
        parameter_(parameter),
        read_(launch.verdict->uses[parameter].read_first),
        sample_(sample),
        wanted_(wanted),
        size_(size_for_kernel(launch, parameter)) {}

  /// Says whether the upload would be a mistake if it had this type, and whether it may well have it.
  bool suspects(const ScalarFacts& other) const {
    if (other.type == wanted_.type || !sample_.could_be(other.type)) return false;
    const bool makes_no_sense = read_.numeric_site != kNoSite && !sample_.could_be(wanted_.type);
    // A kernel may take integers apart, or pack them, on purpose.
    if (makes_no_sense && !(other.is_integer && wanted_.is_integer)) return true;
    return other.size != wanted_.size && other.is_integer == wanted_.is_integer && is_sized_for(other);
  }

  /// Says whether a suspected type is plain even without debug information.
  bool convicts(const ScalarFacts& other) const {
    const TypeInfo& declared = launch_.parameter(parameter_).type;
    if (other.size > wanted_.size) {
      // Vectors such as (x, 0) look like wider integers.
      const bool is_plain = wanted_.is_integer && other.is_integer ? declared.size == declared.lane_size
                                                                   : !sample_.could_be(wanted_.type);
      return is_plain && sample_.telling_words >= 2 && is_sized_for(other);
    }
    if (declared.size != 4 || size_ > sizeof sample_.first_words) return false;
    return other.is_integer || inferred_types::are_short_decimals(sample_.first_words);
  }

 private:
  /// Says whether the buffer has as many elements of the other type as the launch takes of its own.
  bool is_sized_for(const ScalarFacts& other) const {
    const ObjectRef object{ObjectRef::Kind::parameter, static_cast<uint32_t>(parameter_)};
    if (other.size < wanted_.size) {
      return std::ranges::any_of(launch_.verdict->faults, [&](const proof::Fault& fault) {
        return fault.object == object && fault.reach == static_cast<int64_t>(2 * size_);
      });
    }
    // A kernel that skips every second element knows of the wider type.
    if (size_ % other.size != 0 || read_.bytes.size() < other.size) return false;
    if (2 * read_.bytes.end == size_) return read_.at_most >= read_.bytes.size();
    return is_indexed_by_data() && is_count_of_launch(launch_, parameter_, size_ / other.size) &&
           !is_count_of_launch(launch_, parameter_, size_ / wanted_.size);
  }

  /// A kernel that takes pairs apart has two sites for that, and one that reads all has an exact footprint.
  bool is_indexed_by_data() const {
    if (!std::ranges::binary_search(launch_.verdict->unproven_sites, read_.site)) return false;
    return std::ranges::all_of(launch_.info().summary.accesses, [&](const SummaryAccess& access) {
      return access.target != SummaryAccess::Target::parameter || access.object != parameter_ ||
             access.site == read_.site;
    });
  }

  const Launch& launch_;
  size_t parameter_;
  const proof::Footprint& read_;
  const Sample& sample_;
  const ScalarFacts& wanted_;
  uint64_t size_;
};

struct HostType {
  Scalar scalar = Scalar::other;
  std::string name;
};

/// The type is known only if all the variables that lead to the bytes hold one kind of number throughout.
HostType host_type_in(const host::Scene& scene) {
  HostType found;
  for (const StructLayout& layout : host::types_in(scene)) {
    for (const Member& member : layout.members) {
      const Scalar scalar = inferred_types::scalar_of(member.number, member.lane_size);
      if (scalar == Scalar::other || (found.scalar != Scalar::other && found.scalar != scalar)) return {};
      found = {scalar, layout.name};
    }
  }
  return found;
}

/// Holds what is left to do without the state's lock.
struct Suspicion {
  void word(Finding& finding, const ScalarFacts& actual) const {
    finding.message = fmt::format("{}, but it holds {} values", claim, actual.name);
    if (actual.size != wanted->size) {
      finding.detail("{} has {} bits and {} has {}, so the kernel's elements are not the host's", actual.name,
                     8 * actual.size, wanted->name, 8 * wanted->size);
    }
    finding.help = has_frame_provider()
                       ? fmt::format(
                             "nothing converts a buffer's contents; numpy's default is {}, so use "
                             "astype(numpy.{}) or give the array that dtype",
                             actual.is_integer ? "int64" : "float64", wanted->in_numpy)
                       : "nothing converts a buffer's contents; use the same element type on both sides";
    finding.is_tentative = false;
  }

  void operator()(Finding& finding) const {
    const HostType host = scene ? host_type_in(*scene) : HostType();
    if (host.scalar != Scalar::other && suspected[static_cast<size_t>(host.scalar)]) {
      word(finding.detail("the host's debug information gives the uploaded data the type '{}'", host.name),
           facts_of(host.scalar));
    } else if (convicted != nullptr && host.scalar != wanted->type) {
      word(finding.detail("the first bytes that the host gave it, and its size, fit {} and not {}", convicted->name,
                          wanted->name),
           *convicted);
    } else {
      host::note_examined(site, upload);
    }
  }

  std::string claim;
  const AccessSite* site = nullptr;
  StackId upload = 0;
  std::shared_ptr<const host::Scene> scene;
  const ScalarFacts* wanted = nullptr;
  const ScalarFacts* convicted = nullptr;
  std::bitset<kScalars.size()> suspected;
};

std::shared_ptr<const host::Scene> scene_of(const Storage& storage, const inferred_types::InferredType& held) {
  const auto* upload = storage.attached.find<host::Upload>();
  const bool is_same = upload != nullptr && upload->call_stack.id == held.call_stack.id && held.bytes.begin == 0;
  return is_same ? upload->scene : nullptr;
}

}  // namespace

void check_uploaded_type(const Launch& launch, const Access& access, const inferred_types::InferredType& held,
                         Findings& found) {
  const proof::Footprint& read = launch.verdict->uses[access.parameter].read_first;
  const TypeInfo& declared = launch.parameter(access.parameter).type;
  const Scalar wanted = inferred_types::scalar_of(declared.number, declared.lane_size);
  if (wanted == Scalar::other || read.site == kNoSite || read.certainty == Certainty::possible) return;
  const AccessSite& site = launch.access(read.numeric_site != kNoSite ? read.numeric_site : read.site);
  if (inferred_types::scalar_of(site.type.number, site.type.lane_size) != wanted) return;
  if (held.bytes.begin != access.memory->offset || read.bytes.begin >= held.bytes.size()) return;

  const UploadEvidence evidence(launch, access.parameter, held.sample, facts_of(wanted));
  const auto is_suspected = [&](const ScalarFacts& other) { return evidence.suspects(other); };
  if (std::ranges::none_of(kScalars, is_suspected)) return;
  Suspicion suspicion{.site = &site,
                      .upload = held.call_stack.id,
                      .scene = scene_of(access.storage(), held),
                      .wanted = &facts_of(wanted)};
  for (const ScalarFacts& other : kScalars) {
    if (!is_suspected(other)) continue;
    suspicion.suspected.set(static_cast<size_t>(other.type));
    if (evidence.convicts(other)) suspicion.convicted = &other;
  }
  if ((suspicion.convicted == nullptr && !suspicion.scene) || host::was_examined(&site, suspicion.upload)) return;
  if (held.shared_with != nullptr &&
      inferred_types::take_sample(held.shared_with, held.bytes.size(), false) != held.sample)
    return;

  const ObjectRef object{ObjectRef::Kind::parameter, static_cast<uint32_t>(access.parameter)};
  suspicion.claim =
      fmt::format("kernel '{}' reads '{}' as {}", *launch.kernel->name, object_name(launch, object), site.type.name);
  Finding& finding = found.add("{}", suspicion.claim);
  locate(finding, launch, site.span, "read as " + site.type.name);
  describe_object(finding, launch, object);
  finding.see("uploaded", held.call_stack).shares_cause(cause::misread(*access.memory));
  finding.rank = Rank::cause;
  finding.is_tentative = true;
  finding.investigate = std::move(suspicion);
}

}  // namespace clvet::checks
