#include "cli/log/identity.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <string>

#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

/// Numbers and addresses vary from run to run, as does the plural that follows them; quoted names do not.
std::string wording_of(std::string_view message) {
  std::string wording;
  for (std::string_view word : split(message, ' ')) {
    const bool is_name = word.starts_with('\'');
    if (!is_name && word.find_first_of("0123456789") != std::string_view::npos) continue;
    if (word.ends_with('s')) word.remove_suffix(1);
    wording += word;
  }
  return wording;
}

bool is_own_source(std::string_view file) {
  const bool is_installed = file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
                            file.find("-packages/") != std::string_view::npos;
  return !file.empty() && !file.starts_with('<') && !is_installed;
}

uint64_t hash_with_code(uint64_t hash, const FindingRecord& finding) {
  // Callers further out differ between tests, and between builds that inline differently.
  constexpr size_t kFramesThatCount = 2;
  // A failed build has a line but no kernel, and had neither in the logs of release 0.1.0.
  if (finding.kernel && !finding.kernel->name.empty()) {
    hash = hash_with(hash_with(hash, finding.kernel->symbol.empty() ? finding.kernel->name : finding.kernel->symbol),
                     trimmed(finding.kernel->at.text));
  }
  const std::vector<const Frame*> frames = own_frames(finding.stack);
  for (size_t index = 0; index < std::min(kFramesThatCount, frames.size()); ++index) {
    const Frame& frame = *frames[index];
    hash = hash_with(hash_with(hash, frame.function), base_name(frame.file));
    if (frame.function == "main") break;
  }
  return hash;
}

}  // namespace

std::vector<const Frame*> own_frames(const std::vector<Frame>& stack) {
  const bool has_own = std::ranges::any_of(stack, is_own_source, &Frame::file);
  std::vector<const Frame*> frames;
  for (const Frame& frame : stack) {
    if (!has_own || is_own_source(frame.file)) frames.push_back(&frame);
  }
  return frames;
}

uint64_t hash_with(uint64_t hash, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), hash);
}
uint64_t hash_with(uint64_t hash, uint64_t number) { return XXH3_64bits_withSeed(&number, sizeof number, hash); }

uint64_t hash_of_kind(const FindingRecord& finding) {
  const uint64_t check = hash_with(hash_with(0, finding.id), name_of(finding.severity));
  return hash_with_code(hash_with(hash_with(check, finding.call), wording_of(finding.message)), finding);
}

uint64_t hash_of_origin(const FindingRecord& finding) {
  return hash_with_code(hash_with(hash_with(0, finding.id), finding.call), finding);
}

uint64_t hash_of_place(const FindingRecord& finding) {
  uint64_t hash = hash_of_kind(finding);
  if (finding.kernel) {
    const KernelLine& at = finding.kernel->at;
    hash = hash_with(hash_with(hash, at.source_line != 0 ? at.source_line : at.line), at.column);
  }
  for (const Frame& frame : finding.stack) {
    hash = frame.file.empty() ? hash_with(hash_with(hash, base_name(frame.module)), frame.offset)
                              : hash_with(hash_with(hash, base_name(frame.file)), frame.line);
    if (frame.function == "main") break;
  }
  return hash;
}

}  // namespace clvet::cli
