#include "cli/report/baseline.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/log/identity.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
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
  if (finding.stack.empty()) return entry;
  const Frame& caller = *own_frames(finding.stack).front();
  if (!caller.function.empty()) entry.functions = {glob_for(caller.function)};
  if (!caller.file.empty()) {
    entry.files = {glob_for(base_name(caller.file))};
  } else if (!caller.module.empty()) {
    entry.libraries = {glob_for(base_name(caller.module))};
  }
  return entry;
}

}  // namespace

std::vector<KnownFinding> known_findings(const Log& baseline) {
  std::vector<KnownFinding> known;
  known.reserve(baseline.findings.size());
  for (const MergedFinding& finding : baseline.findings)
    known.push_back({finding.identity, hash_of_kind(finding.record)});
  return known;
}

uint64_t remove_known(std::vector<MergedFinding>& findings, const std::vector<KnownFinding>& known) {
  std::map<uint64_t, uint64_t> unmatched;  // the kind, by identity
  for (const KnownFinding& old : known) unmatched[old.identity] = old.kind;
  const size_t in_place =
      std::erase_if(findings, [&](const MergedFinding& finding) { return unmatched.erase(finding.identity) > 0; });

  std::map<uint64_t, size_t> unmatched_of_kind;
  for (const auto& [identity, kind] : unmatched) ++unmatched_of_kind[kind];
  return in_place + std::erase_if(findings, [&](const MergedFinding& finding) {
           size_t& left = unmatched_of_kind[hash_of_kind(finding.record)];
           if (left == 0) return false;
           --left;
           return true;
         });
}

std::string suppressions_for(const std::vector<MergedFinding>& findings) {
  std::string file =
      "# Written by 'clvet report --gen-suppressions'. Say in each reason why the finding is acceptable.\n";
  std::set<std::string> written;
  for (const MergedFinding& finding : findings) {
    if (finding.record.severity == Severity::note || finding.record.id == name_of(CheckId::crash)) continue;
    const Suppression entry = suppression_for(finding.record);
    Suppression criteria = entry;
    criteria.reason.clear();
    if (written.insert(to_toml(criteria)).second) file += '\n' + to_toml(entry);
  }
  return file;
}

}  // namespace clvet::cli
