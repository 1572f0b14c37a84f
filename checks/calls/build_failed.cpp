#include <algorithm>

#include "checks/calls/common/build_log.hpp"
#include "checks/calls/common/wording.hpp"
#include "checks/check.hpp"
#include "common/base/text.hpp"
#include "common/kernel/build_inputs.hpp"

namespace clvet::checks::build_failed {
namespace {

constexpr size_t kLongestLog = 64 << 10;
constexpr size_t kLongestHeadline = 160;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string cause_in_options(const BuildFailed& failed) {
  bool is_value = false;
  for (const std::string& option : split_options(failed.options)) {
    if (!is_value && !option.empty() && static_cast<unsigned char>(option[0]) >= 0x80) {
      return fmt::format("the option '{}' starts with a character that is not a plain hyphen: type it again", option);
    }
    if (!is_value && !option.starts_with('-')) {
      return fmt::format("'{}' is no option: does a value or a path hold a space, or lack its -D or -I?", option);
    }
    is_value = !is_value && (option == "-D" || option == "-I" || option == "-U" || option == "-x");
  }
  if (contains(failed.options, "-cl-std=") && (contains(failed.log, "cl-std") || contains(failed.log, "version"))) {
    return "the device may lack the version of OpenCL C that -cl-std asks for";
  }
  return {};
}

std::string cause_in_source(const BuildFailed& failed) {
  const std::string_view source = failed.program != nullptr ? std::string_view(failed.program->source) : "";
  const std::string_view log = failed.log;
  if (failed.device != nullptr && (contains(log, "double") || contains(log, "cl_khr_fp64")) &&
      !failed.device->limits.has_extension("cl_khr_fp64")) {
    return "the device lacks cl_khr_fp64, so its kernels cannot use double";
  }
  if (failed.device != nullptr && contains(log, "cl_khr_fp16") && !failed.device->limits.has_extension("cl_khr_fp16")) {
    return "the device lacks cl_khr_fp16, so its kernels can only load and store half, with vload_half and vstore_half";
  }
  if (contains(log, "file not found"))
    return "#include looks in the folders given with -I, not beside the kernel's file";
  if (trimmed(source).ends_with(".cl") && !contains(source, "(")) {
    return "the source is a file's name: read the file, and pass its text";
  }
  if (const size_t end = source.find('\0'); end != std::string_view::npos && end + 1 < source.size()) {
    return fmt::format("the source has a NUL at byte {} of {}: is its length too large?", end, source.size());
  }
  return {};
}

void on_failed(const BuildFailed& failed, const State&, Findings& out) {
  const std::string_view log = trimmed(std::string_view(failed.log));
  if (failed.explained && log.empty()) return;
  const std::string error = clipped(first_complaint(log), kLongestHeadline);
  const std::string status = failed.status != CL_SUCCESS ? describe_error(failed.status) : "";
  Finding& finding = out.add("{} failed{}: {}", name_of(failed.call_stack.call),
                             failed.program != nullptr ? " for " + failed.program->describe() : "",
                             !error.empty()    ? error
                             : !status.empty() ? status
                                               : "see its log");
  finding.at(failed.call_stack).distinguish(error);
  if (failed.device != nullptr) finding.detail("on {}", describe_device(*failed.device));
  if (!error.empty() && !status.empty()) finding.detail("it returned {}", status);
  if (!failed.options.empty()) finding.detail("options: {}", failed.options);
  show_build_log(finding, clipped(log, kLongestLog), failed.program);
  if (failed.program != nullptr && failed.program->origin != ProgramOrigin::linked) finding.about(*failed.program);
  finding.help = cause_in_source(failed);
  if (finding.help.empty()) finding.help = cause_in_options(failed);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_failed); }

}  // namespace clvet::checks::build_failed
