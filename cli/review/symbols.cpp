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
  return frame.module.find('\n') == std::string::npos && std::filesystem::is_regular_file(frame.module, ignored);
}

std::string run_symbolizer(const std::string& input) {
  return capture({installed_path("lib/clvet/clvet-symbolize")}, {}, kSecondsForSymbols, input).output;
}

std::map<Address, std::vector<Frame>> look_up(const std::vector<std::vector<Frame>*>& stacks) {
  std::map<Address, std::vector<Frame>> known;
  std::vector<Frame> addresses;
  for (const std::vector<Frame>* stack : stacks) {
    for (const Frame& frame : *stack) {
      if (known.contains({frame.module, frame.offset}) || !can_be_looked_up(frame)) continue;
      known.try_emplace({frame.module, frame.offset});
      addresses.push_back(frame);
    }
  }
  std::vector<std::vector<Frame>> resolved = resolve_addresses(addresses, run_symbolizer);
  for (size_t index = 0; index < addresses.size(); ++index) {
    known[{addresses[index].module, addresses[index].offset}] = std::move(resolved[index]);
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
