#include "cli/review/symbols.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/support/capture.hpp"
#include "cli/support/files.hpp"
#include "common/formats/symbol_protocol.hpp"

namespace clvet::cli {
namespace {

constexpr unsigned kSecondsForSymbols = 60;

using Address = std::pair<std::string, uint64_t>;

/// The name comes from a file that may be damaged, and opening a pipe would block.
bool can_be_looked_up(const Frame& frame) {
  std::error_code ignored;
  return !is_opencl_plumbing(frame.module) && frame.module.find('\n') == std::string::npos &&
         std::filesystem::is_regular_file(frame.module, ignored);
}

std::map<Address, std::vector<Frame>> look_up(const std::vector<std::vector<Frame>*>& stacks) {
  std::map<Address, std::vector<Frame>> known;
  for (const std::vector<Frame>* stack : stacks) {
    for (const Frame& frame : *stack) {
      if (!known.contains({frame.module, frame.offset}) && can_be_looked_up(frame))
        known[{frame.module, frame.offset}] = {frame};
    }
  }
  if (known.empty()) return known;
  std::string request;
  for (const auto& [address, frames] : known) request += symbol_request_line(address.first, address.second);
  const Captured symbolizer = capture({installed_path("lib/clvet/clvet-symbolize")}, {}, kSecondsForSymbols, request);
  auto entry = known.begin();
  for (std::vector<Frame>& answer : parse_symbol_answers(symbolizer.output)) {
    if (entry == known.end()) break;
    if (!answer.empty()) entry->second = std::move(answer);
    ++entry;
  }
  return known;
}

}  // namespace

void symbolize(const std::vector<std::vector<Frame>*>& stacks) {
  const std::map<Address, std::vector<Frame>> known = look_up(stacks);
  for (std::vector<Frame>* stack : stacks) {
    std::vector<Frame> native;
    std::vector<Frame> interpreted;
    for (const Frame& frame : *stack) {
      if (const auto found = known.find({frame.module, frame.offset}); found != known.end()) {
        std::ranges::copy(found->second, std::back_inserter(native));
      } else {
        (frame.module.empty() && !frame.file.empty() ? interpreted : native).push_back(frame);
      }
    }
    *stack = application_stack(std::move(native), interpreted);
  }
}

}  // namespace clvet::cli
