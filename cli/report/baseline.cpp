#include "cli/report/baseline.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cli/log/identity.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/leak_list.hpp"
#include "common/formats/stack_view.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet::cli {
namespace {

/// Bytes that a TOML file cannot hold become a star.
std::string glob_for(std::string_view text) {
  std::string glob = glob_of_text(trimmed(text));
  if (printable(glob) == glob && glob.find("\ufffd") == std::string::npos) return glob;
  std::string loose;
  for (const char byte : glob) loose += byte >= ' ' && byte <= '~' ? byte : '*';
  return loose;
}

Suppression suppression_for(const FindingRecord& finding) {
  Suppression entry{.ids = {glob_for(finding.id)}, .reason = "known: " + finding.message};
  if (finding.kernel && !finding.kernel->name.empty()) entry.kernels = {glob_for(finding.kernel->name)};
  if (finding.kernel && !trimmed(finding.kernel->at.text).empty()) entry.code = {glob_for(finding.kernel->at.text)};
  if (!finding.call.empty()) entry.calls = {glob_for(finding.call)};
  if (finding.stack.empty()) return entry;
  const Frame caller = frames_to_show(finding.stack).front();
  if (!caller.function.empty()) entry.functions = {glob_for(caller.function)};
  if (!caller.file.empty()) {
    entry.files = {glob_for(base_name(caller.file))};
  } else if (!caller.module.empty()) {
    entry.libraries = {glob_for(base_name(caller.module))};
  }
  return entry;
}

/// Each place in a list of leaks counts as a finding of its own.
std::vector<FindingRecord> parts_of(const FindingRecord& finding) {
  std::vector<FindingRecord> parts = listed_leaks(finding);
  if (parts.empty()) parts.push_back(finding);
  return parts;
}

KnownFinding hashes_of(const FindingRecord& part, const MergedFinding& whole) {
  const bool is_listed = part.message != whole.record.message;
  const uint64_t identity = is_listed ? hash_with(hash_of_place(part), 0) : whole.identity;
  return {.hashes = {identity, hash_of_kind(part), hash_of_origin(part)}, .severity = part.severity};
}

}  // namespace

std::vector<KnownFinding> known_findings(const Log& baseline) {
  std::vector<KnownFinding> known;
  for (const MergedFinding& finding : baseline.findings) {
    for (const FindingRecord& part : parts_of(finding.record)) known.push_back(hashes_of(part, finding));
  }
  return known;
}

uint64_t remove_known(std::vector<MergedFinding>& findings, std::vector<KnownFinding> known) {
  const size_t known_at_first = known.size();
  for (size_t closeness = 0; closeness < KnownFinding::kHashes; ++closeness) {
    std::multimap<uint64_t, KnownFinding> unmatched;
    for (const KnownFinding& old : std::exchange(known, {})) unmatched.emplace(old.hashes[closeness], old);
    std::vector<MergedFinding> kept;
    for (MergedFinding& finding : findings) {
      const auto is_excused = [&](const FindingRecord& part) {
        const auto [first, last] = unmatched.equal_range(hashes_of(part, finding).hashes[closeness]);
        const auto old =
            std::find_if(first, last, [&](const auto& each) { return each.second.severity >= part.severity; });
        if (old == last) return false;
        unmatched.erase(old);
        return true;
      };
      if (!remove_parts(finding.record, is_excused)) kept.push_back(std::move(finding));
    }
    findings = std::move(kept);
    for (const auto& [hash, old] : unmatched) known.push_back(old);
  }
  return known_at_first - known.size();
}

std::string suppressions_for(const std::vector<MergedFinding>& findings) {
  std::string file =
      "# Written by 'clvet report --gen-suppressions'. Say in each reason why the finding is acceptable.\n";
  std::set<std::string> written;
  for (const MergedFinding& finding : findings) {
    if (finding.record.severity == Severity::note || ends_process(finding.record)) continue;
    for (const FindingRecord& part : parts_of(finding.record)) {
      const Suppression entry = suppression_for(part);
      Suppression criteria = entry;
      criteria.reason.clear();
      if (written.insert(to_toml(criteria)).second) file += '\n' + to_toml(entry);
    }
  }
  return file;
}

}  // namespace clvet::cli
