#include "common/formats/leak_list.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

namespace clvet {

std::string message_of_leak_list(size_t places) {
  return fmt::format("objects made at {} live until exit, and were never released", counted(places, "place"));
}

std::vector<FindingRecord> listed_leaks(const FindingRecord& finding) {
  const size_t places = finding.related.size();
  const bool is_list = finding.id == name_of(CheckId::object_leak) && finding.details.size() == places &&
                       finding.objects.size() == places;
  std::vector<FindingRecord> leaks;
  for (size_t index = 0; is_list && index < places; ++index) {
    const RelatedRecord& place = finding.related[index];
    const std::string& detail = finding.details[index];
    leaks.push_back({.id = finding.id,
                     .severity = finding.severity,
                     .message = detail.substr(0, detail.find(':')),
                     .details = {detail},
                     .call = place.call,
                     .stack = place.stack,
                     .objects = {finding.objects[index]}});
  }
  return leaks;
}

bool remove_parts(FindingRecord& finding, const std::function<bool(const FindingRecord&)>& is_known) {
  const std::vector<FindingRecord> leaks = listed_leaks(finding);
  if (leaks.empty()) return is_known(finding);
  const std::vector<RelatedRecord> places = std::exchange(finding.related, {});
  finding.details.clear();
  finding.objects.clear();
  for (size_t index = 0; index < leaks.size(); ++index) {
    if (is_known(leaks[index])) continue;
    finding.related.push_back(places[index]);
    finding.details.push_back(leaks[index].details.front());
    finding.objects.push_back(leaks[index].objects.front());
  }
  if (finding.related.empty()) return true;
  finding.message = message_of_leak_list(finding.related.size());
  finding.call = finding.related.front().call;
  finding.stack = finding.related.front().stack;
  return false;
}

bool apply_suppressions(const Suppressions& suppressions, FindingRecord& finding,
                        const std::function<void(size_t)>& count_hit) {
  if (suppressions.entries.empty()) return false;
  const std::string message = finding.message;
  return remove_parts(finding, [&](const FindingRecord& part) {
    std::optional<size_t> entry = suppressions.match(part);
    if (!entry && part.message != message) {
      // An entry may also quote the first line of the whole list.
      FindingRecord as_shown = part;
      as_shown.message = message;
      entry = suppressions.match(as_shown);
    }
    if (entry) count_hit(*entry);
    return entry.has_value();
  });
}

}  // namespace clvet
