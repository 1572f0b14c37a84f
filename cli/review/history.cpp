#include "cli/review/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/review/review.hpp"
#include "cli/review/symbols.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kMaxHistories = 16;

std::string letters_and_digits(std::string_view text) {
  std::string squeezed = lower_case(text);
  std::erase_if(squeezed, [](unsigned char byte) { return isalnum(byte) == 0; });
  return squeezed;
}

std::vector<RecordedCall> calls_on(const ObjectName& object, const Process& process, const Log& log) {
  std::vector<RecordedCall> calls;
  for (const TracedCall& traced : log.calls) {
    if (same_process(traced.origin, process.origin)) calls.push_back(traced.call);
  }
  if (process.finished) return calls;

  // The recorder knows where each call was made, and which one never returned.
  std::vector<RecordedCall> recorded = recording_of(process).calls;
  std::erase_if(recorded, [&](const RecordedCall& call) { return !object.is_among(call.objects); });
  if (!recorded.empty())
    std::erase_if(calls, [&](const RecordedCall& call) { return call.sequence >= recorded.front().sequence; });
  std::ranges::move(recorded, std::back_inserter(calls));
  return calls;
}

}  // namespace

ObjectName::ObjectName(std::string_view typed) : typed_(trimmed(typed)), squeezed_(letters_and_digits(typed)) {}

bool ObjectName::is_among(const std::vector<std::string>& labels) const {
  return std::ranges::any_of(labels, [&](std::string_view label) {
    const std::string_view number = label.substr(0, label.find(" '"));
    return label == typed_ || letters_and_digits(number) == squeezed_ ||
           label.substr(number.size()) == " '" + typed_ + "'";
  });
}

bool ObjectName::is_in(const FindingRecord& finding) const {
  if (is_among(finding.objects)) return true;
  // Not every finding lists the objects that it speaks of.
  const auto mentions_it = [&](std::string_view text) {
    const std::vector<std::string_view> words = split(text, ' ');
    for (size_t index = 1; index < words.size(); ++index) {
      if (words[index].starts_with('#') &&
          letters_and_digits(fmt::format("{}{}", words[index - 1], words[index])) == squeezed_)
        return true;
    }
    return false;
  };
  return mentions_it(finding.message) || std::ranges::any_of(finding.details, mentions_it);
}

std::vector<Table> history_of(const ObjectName& object, const Log& log) {
  std::vector<Table> tables;
  for (const Process& process : log.processes) {
    std::vector<RecordedCall> calls = calls_on(object, process, log);
    if (calls.empty()) continue;
    std::vector<std::vector<Frame>*> stacks;
    stacks.reserve(calls.size());
    for (RecordedCall& call : calls) stacks.push_back(&call.stack);
    symbolize(stacks);
    Table& table = tables.emplace_back(Table{"Calls on it in " + describe(process.origin)});
    std::ranges::transform(calls, std::back_inserter(table.rows), row_of);
    if (tables.size() == kMaxHistories) break;
  }
  return tables;
}

}  // namespace clvet::cli
