#include "layer/report/source_finder.hpp"

#include <sys/stat.h>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/model/debug_information.hpp"
#include "layer/runtime/opened_files.hpp"

namespace clvet {
namespace {

constexpr size_t kLargestSourceFile = 8 << 20;
constexpr size_t kMostSourceBytes = 64 << 20;
constexpr size_t kMostSourceFiles = 2000;
constexpr auto kKernelSuffixes = std::to_array<std::string_view>({".cl", ".clh", ".ocl", ".clc", ".opencl"});

bool is_named_like_kernel(std::string_view path) {
  return std::ranges::any_of(kKernelSuffixes, [&](std::string_view suffix) { return path.ends_with(suffix); });
}

/// Returns the text that the application passed as a string, or nothing for a header that came from the disk.
std::string_view text_around(const ProgramText& program, const SourceSpan& span) {
  std::vector<std::string_view> texts;
  if (!program.sources && span.file.empty()) texts.push_back(program.program->source);
  for (const TranslationUnit& unit :
       program.sources ? std::span(program.sources->units) : std::span<const TranslationUnit>()) {
    if (span.file.empty()) texts.push_back(unit.source);
    for (const EmbeddedHeader& header : unit.headers) {
      if (header.name == span.file) texts.push_back(header.source);
    }
  }
  // A span does not say which unit of a linked program it lies in.
  if (texts.size() > 1) {
    std::erase_if(texts, [&](std::string_view text) {
      const std::vector<std::string_view> lines = split(text, '\n');
      return lines.size() < span.line || trimmed(lines[span.line - 1]) != trimmed(span.line_text);
    });
  }
  return !texts.empty() && std::ranges::count(texts, texts.front()) == std::ssize(texts) ? texts.front() : "";
}

std::vector<std::string> files_in_debug_information(const std::vector<Frame>& stack) {
  DebugRequest request{.wants_files = true};
  for (const Frame& frame : stack) {
    if (!frame.file.empty() && !frame.module.empty()) request.addresses.push_back({frame.module, frame.offset});
  }
  std::vector<std::string> paths;
  if (request.addresses.empty()) return paths;
  for (const DebugScope& scope : ask_debug_information(request).value_or(DebugResponse())) {
    paths.insert(paths.end(), scope.files.begin(), scope.files.end());
  }
  return paths;
}

}  // namespace

KernelLine SourceFinder::line_of(const ProgramText& program, const SourceSpan& span) {
  KernelLine line = line_in(program, span);
  Found best;
  if (const std::string_view text = span.line != 0 ? text_around(program, span) : ""; !text.empty()) {
    const SourcePlace place(text, span.line, span.column);
    std::vector<std::string> opened = files_opened_before(program.program->opened_files);
    const auto others = std::ranges::stable_partition(opened, is_named_like_kernel);
    if (symbolizer_ == nullptr) opened.erase(others.begin(), others.end());
    search(opened, place, best);
    if (symbolizer_ != nullptr) {
      const std::vector<Frame> stack = symbolizer_->symbolize(std::array{program.program->made.id}).front();
      std::vector<std::string> callers;
      std::ranges::transform(stack, std::back_inserter(callers), &Frame::file);
      search(callers, place, best);
      if (best.path.empty() && span.stated_file.empty()) search(files_in_debug_information(stack), place, best);
    }
  }
  // A directive outranks a match in a host's file, which merely carries the text. It may be stale where files are
  // joined.
  const bool is_stated = !span.stated_file.empty() && !span.stated_file.starts_with('<');
  const bool agrees = is_stated && base_name(best.path) == base_name(span.stated_file);
  if (is_stated && !agrees && !is_named_like_kernel(best.path))
    best = {span.stated_file, {span.stated_line, span.column}};
  if (best.path.empty()) return line;

  line.source = std::exchange(line.file, best.path);
  line.source_line = std::exchange(line.line, best.match.line);
  if (best.match.column != line.column) line.file_column = best.match.column;
  return line;
}

void SourceFinder::search(const std::vector<std::string>& paths, const SourcePlace& place, Found& best) {
  for (const std::string& path : paths) {
    if (place.is_whole(best.match)) return;
    const std::optional<SourceMatch> match = place.find_in(contents_of(path), path.ends_with(".py"));
    if (match && match->length > best.match.length) best = {path, *match};
  }
}

const std::string& SourceFinder::contents_of(const std::string& path) {
  const auto [entry, is_new] = contents_.try_emplace(path);
  struct stat status{};
  if (!is_new || contents_.size() > kMostSourceFiles || stat(path.c_str(), &status) != 0) return entry->second;
  const auto size = static_cast<size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size > kLargestSourceFile || bytes_read_ + size > kMostSourceBytes)
    return entry->second;
  const Uncancellable uncancellable;
  bytes_read_ += size;
  std::string text = read_whole_file(path, kLargestSourceFile).value_or("");
  // A driver's binary may hold the source too, but is no file to edit.
  if (text.find('\0') == std::string::npos) entry->second = std::move(text);
  return entry->second;
}

}  // namespace clvet
