#include <algorithm>

#include <fmt/ranges.h>
#include "common/base/text.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet {
namespace {

using Matcher = bool (*)(const std::string& glob, const std::string& text);

/// "src/app.c" and "app.c" both name /home/me/src/app.c.
bool matches_path(const std::string& glob, const std::string& path) {
  return matches_glob(glob, path) || matches_glob("*/" + glob, path);
}

/// "libfoo.so" and "libfoo" also name libfoo.so.4.
bool matches_library(const std::string& glob, const std::string& path) {
  return matches_path(glob, path) || matches_path(glob + ".[0-9]*", path) || matches_path(glob + ".so*", path);
}

/// The parameters of a C++ function may be left out.
bool matches_function(const std::string& glob, const std::string& function) {
  return matches_glob(glob, function) || matches_glob(glob + "(*", function);
}

bool any_glob(const std::vector<std::string>& globs, const std::string& text, Matcher matches) {
  return !text.empty() && std::ranges::any_of(globs, [&](const std::string& glob) { return matches(glob, text); });
}

bool allows(const std::vector<std::string>& globs, const std::string& text, Matcher matches) {
  return globs.empty() || any_glob(globs, text, matches);
}

bool allows_stack(const std::vector<std::string>& globs, const std::vector<Frame>& stack, std::string Frame::* part,
                  Matcher matches) {
  return globs.empty() ||
         std::ranges::any_of(stack, [&](const Frame& frame) { return any_glob(globs, frame.*part, matches); });
}

/// Release 0.1.0 wrote "1 bytes", and a suppression from that time may say so.
bool matches_message(const std::string& glob, const std::string& message) {
  std::vector<std::string_view> words = split(message, ' ');
  for (size_t index = 1; index < words.size(); ++index) {
    if (words[index - 1] == "1" && words[index] == "byte") words[index] = "bytes";
  }
  return matches_glob(glob, message) || matches_glob(glob, fmt::format("{}", fmt::join(words, " ")));
}

bool entry_matches(const Suppression& entry, const FindingRecord& finding) {
  const KernelRecord kernel = finding.kernel.value_or(KernelRecord());
  const bool is_kernel_named = allows(entry.kernels, kernel.name, matches_glob) ||
                               (!kernel.symbol.empty() && allows(entry.kernels, kernel.symbol, matches_glob));
  const bool in_kernel_file =
      any_glob(entry.files, kernel.at.file, matches_path) || any_glob(entry.files, kernel.at.source, matches_path);
  return allows(entry.ids, finding.id, matches_glob) && allows(entry.messages, finding.message, matches_message) &&
         allows(entry.calls, finding.call, matches_glob) && is_kernel_named &&
         allows(entry.code, std::string(trimmed(kernel.at.text)), matches_glob) &&
         allows_stack(entry.functions, finding.stack, &Frame::function, matches_function) &&
         allows_stack(entry.libraries, finding.stack, &Frame::module, matches_library) &&
         (in_kernel_file || allows_stack(entry.files, finding.stack, &Frame::file, matches_path));
}

}  // namespace

std::optional<size_t> Suppressions::match(const FindingRecord& finding) const {
  for (size_t index = 0; index < entries.size(); ++index) {
    if (entry_matches(entries[index], finding)) return index;
  }
  return std::nullopt;
}

}  // namespace clvet
