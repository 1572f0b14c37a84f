#include "cli/check/source_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <span>
#include <tuple>

#include "cli/support/capture.hpp"
#include "cli/support/files.hpp"
#include "common/base/files.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/toml_input.hpp"
#include "common/kernel/portability.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kLargestSource = size_t{64} << 20;
constexpr unsigned kHelperSeconds = 20;
constexpr size_t kMostErrors = 20;

std::string why_unreadable(const std::optional<std::string>& text) {
  if (!text) return strerror(errno);
  if (text->size() > kLargestSource) return "it is larger than 64 MiB";
  if (is_utf16(*text)) return "it is UTF-16; save it as UTF-8";
  // A source may end in NULs, as one that was saved from a C string does.
  const bool is_binary = text->find('\0') < text->find_last_not_of('\0');
  return is_binary ? "it holds NUL bytes, so it is no text; only OpenCL C can be checked without a device" : "";
}

HelperResponse ask_helper(const TranslationUnit& unit, const DeviceFacts& device) {
  const HelperRequest request{.units = {unit}, .device = device, .may_probe = false};
  const std::string helper = installed_path("lib/clvet/clvet-compiler");
  const Captured result = capture({helper}, {}, kHelperSeconds, encode(request));
  std::optional<HelperResponse> response = result.succeeded ? decode_response(result.output) : std::nullopt;
  return response ? std::move(*response) : HelperResponse{.failure = fmt::format("{}: {}", helper, result.ending)};
}

class FileChecker {
 public:
  FileChecker(const std::string& path, TranslationUnit unit) : path_(path), unit_(std::move(unit)) {}

  FileVerdict check(const std::optional<DeviceProfile>& target) {
    const HelperResponse response = ask_helper(unit_, portability::facts_of_any_device());
    std::span<const SourceRemark> errors;
    if (!response.readings.empty()) errors = response.readings.front().errors;
    for (const SourceRemark& error : errors.first(std::min(errors.size(), kMostErrors)))
      add(CheckId::build_failed, error.span, error.text);
    if (errors.empty()) verdict_.failure = response.failure;
    for (uint32_t number = 0; number < response.program.warnings.size(); ++number)
      add_warning(response.program, number);
    if (target && response.outcome == HelperResponse::Outcome::done) check_against(*target, response.program);

    std::ranges::stable_sort(verdict_.findings, {}, [](const FindingRecord& finding) {
      return std::tie(finding.kernel->at.file, finding.kernel->at.line, finding.kernel->at.column);
    });
    return std::move(verdict_);
  }

 private:
  /// The message is the layer's, so that one suppression serves both.
  void add_warning(const ProgramInfo& program, uint32_t number) {
    const SourceWarning& warning = program.warnings[number];
    const CheckId check =
        warning.kind == SourceWarning::Kind::diagnostic ? CheckId::kernel_warning : CheckId::fast_math_nonfinite;
    const auto reaches_it = [&](const KernelInfo& kernel) { return std::ranges::count(kernel.warnings, number) != 0; };
    const auto kernel = std::ranges::find_if(program.kernels, reaches_it);
    if (kernel == program.kernels.end()) return add(check, warning.span, warning.message);
    add(check, warning.span, fmt::format("in kernel '{}', {}", kernel->name, warning.message), kernel->name);
  }

  void check_against(const DeviceProfile& target, ProgramInfo program) {
    // The kernels are judged as the target's own macros make them.
    const auto read = [&](const DeviceFacts& device) {
      HelperResponse response = ask_helper(unit_, device);
      if (device.is_target() && response.outcome == HelperResponse::Outcome::done) program = response.program;
      return response;
    };
    const portability::SourceVerdict source = portability::judge_source(unit_.options, target, read);
    verdict_.failure = source.failure;
    for (const portability::Breach& breach : source.breaches) add(CheckId::not_portable, breach.span, breach.message);
    for (const KernelInfo& kernel : program.kernels) {
      std::vector<portability::Breach> breaches = portability::signature_breaches(kernel, target);
      for (const auto& breach : {portability::group_size_breach(kernel.name, kernel.required_group_size, target),
                                 portability::local_memory_breach(kernel.name, kernel.own_local_memory, target)}) {
        if (breach) breaches.push_back(*breach);
      }
      for (const portability::Breach& breach : breaches)
        add(CheckId::not_portable, kernel.span, breach.message, kernel.name);
    }
  }

  /// What has no place in a file, such as a build option, goes to the first line.
  void add(CheckId check, const SourceSpan& span, const std::string& message, const std::string& kernel = {}) {
    KernelLine at{.file = path_, .line = 1, .column = 1};
    if (span.line != 0 && !span.file.starts_with('<')) {
      const std::string file = span.file.empty() ? path_ : std::filesystem::path(span.file).lexically_normal().string();
      at = {file, span.line, span.column, span.length, span.line_text};
    }
    verdict_.findings.push_back({.id = std::string(name_of(check)),
                                 .severity = check == CheckId::build_failed ? Severity::error : Severity::warning,
                                 .message = message,
                                 .kernel = KernelRecord{kernel, std::move(at)}});
  }

  const std::string& path_;
  const TranslationUnit unit_;
  FileVerdict verdict_;
};

}  // namespace

FileVerdict check_source_file(const std::string& path, const std::string& build_options,
                              const std::optional<DeviceProfile>& target) {
  std::optional<std::string> text = read_whole_file(path, kLargestSource);
  if (std::string why = why_unreadable(text); !why.empty()) return {.failure = std::move(why)};
  TranslationUnit unit{.source = std::move(*text), .options = build_options, .working_directory = working_directory()};
  // A program that builds a file gives the file's own folder with -I, which an editor does not know to do.
  const std::string folder = std::filesystem::path(path).parent_path();
  if (!folder.empty() && folder.find('"') == std::string::npos) unit.options += fmt::format(" -I \"{}\"", folder);
  return FileChecker(path, std::move(unit)).check(target);
}

}  // namespace clvet::cli
