#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/formats/log_format.hpp"

namespace clvet {
namespace {

constexpr size_t kMostReasons = 32;
constexpr size_t kMostEntries = 64;  // a log can name any number of causes
constexpr size_t kMostKernelsNamed = 8;
constexpr size_t kLongestWording = 2000;

std::vector<UncheckedLaunches>::iterator entry_like(std::vector<UncheckedLaunches>& list,
                                                    const UncheckedLaunches& more) {
  return std::ranges::find_if(
      list, [&](const UncheckedLaunches& entry) { return entry.cause == more.cause && entry.reason == more.reason; });
}

}  // namespace

void add_unchecked(std::vector<UncheckedLaunches>& list, UncheckedLaunches more) {
  more.cause = clipped(more.cause, kLongestWording);
  more.reason = clipped(more.reason, kLongestWording);
  if (list.size() >= kMostReasons && entry_like(list, more) == list.end()) more.reason = "further reasons of this kind";
  if (list.size() >= kMostEntries && entry_like(list, more) == list.end()) {
    more = {.cause = "other", .reason = "further reasons", .launches = more.launches};
  }
  auto entry = entry_like(list, more);
  if (entry == list.end()) {
    entry = list.insert(entry,
                        {.cause = more.cause, .reason = more.reason, .advice = clipped(more.advice, kLongestWording)});
  }
  entry->launches += more.launches;
  for (const std::string& kernel : more.kernels) {
    std::string name = clipped(kernel, kLongestWording);
    const bool is_new = std::ranges::find(entry->kernels, name) == entry->kernels.end();
    if (is_new && entry->kernels.size() < kMostKernelsNamed) entry->kernels.push_back(std::move(name));
  }
  for (; entry != list.begin() && entry[-1].launches < entry->launches; --entry) std::swap(entry[-1], entry[0]);
}

}  // namespace clvet
