#include <algorithm>
#include <cctype>

#include "checks/calls/common/arguments.hpp"
#include "checks/calls/common/builds.hpp"
#include "checks/calls/common/rule.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"
#include "layer/model/events/driver_answers.hpp"

namespace clvet::checks::kernel_not_found {
namespace {

constexpr Rule kBuiltFirst{"clCreateKernel*", CL_INVALID_PROGRAM_EXECUTABLE,
                           "kernels can be made only from a program that was built, or linked, with success"};
constexpr Rule kNameExists{"clCreateKernel", CL_INVALID_KERNEL_NAME,
                           "kernel_name must be the name of a __kernel function of the program"};

constexpr size_t kNamesShown = 40;

/// Returns nothing for clCreateKernelsInProgram, and for a name that cannot be read.
std::optional<std::string> name_asked_by(const CallFrame& frame) {
  const std::optional<NamedArgument> name = find_argument(frame, "kernel_name");
  return name ? read_text(reinterpret_cast<const char*>(name->value), 512) : std::nullopt;
}

void report_unbuilt(Findings& out, const Program& program) {
  const std::optional<std::string> name = name_asked_by(*this_thread.frame);
  const std::string reason = describe_builds(program);
  Finding& finding = report(out, kBuiltFirst, "{} cannot be made: {} {}",
                            name ? fmt::format("kernel '{}'", *name) : "kernels", program.describe(), reason);
  show_builds(finding, program).advise("call clBuildProgram first, wait for it to end, and check what it returns");
}

template <class Call>
void on_create(const Call& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  if (lacks_executable(program)) report_unbuilt(out, program);
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); !word.empty() && at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return false;
}

std::string likely_cause(const Program& program, const std::string& name, const std::vector<std::string>& names) {
  const std::string_view source = program.source;
  const size_t end = source.find('\0');
  if (program.origin == ProgramOrigin::source && trimmed(source.substr(0, end)).empty()) {
    return "its source is empty: could the kernel's file be read?";
  }
  if (std::ranges::find(names, "_cl_" + name) != names.end()) {
    return "that is the name of a built-in function, which this driver renames: call the kernel something else";
  }
  if (name.ends_with(".cl")) return "pass the name of the function, not of its file";
  if (has_word(source.substr(0, end), name)) {
    return "the source has that name: is the function marked __kernel, and not left out by an #if?";
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const std::string guess = did_you_mean(name, candidates);
  return guess.empty() ? "" : "names must match exactly" + guess;
}

void on_refused(const driver_queries::KernelsRefused& refused, const State&, Findings& out) {
  const Program& program = refused.program;
  if (refused.frame.status == CL_INVALID_PROGRAM_EXECUTABLE) return report_unbuilt(out, program);
  const std::optional<std::string> name = name_asked_by(refused.frame);
  if (!name) return;
  // pyopencl takes any attribute of a program for a kernel, and tools such as pytest look for attributes like __test__.
  if (has_frame_provider() && name->starts_with('_')) return;
  const bool is_absent = refused.names && std::ranges::find(*refused.names, *name) == refused.names->end();
  if (refused.frame.status != CL_INVALID_KERNEL_NAME && !is_absent) return;

  Finding& finding = report(out, kNameExists, "{} has no kernel '{}'", program.describe(), *name);
  if (refused.names && refused.names->empty()) {
    finding.detail("it has no kernels at all");
  } else if (refused.names) {
    finding.detail("its kernels: {}", describe_list(*refused.names, kNamesShown));
  }
  finding.help = likely_cause(program, *name, refused.names.value_or(std::vector<std::string>()));
  show_builds(finding, program).distinguish(*name);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_create<call::CreateKernel>);
  listener.on(on_create<call::CreateKernelsInProgram>);
  listener.on(on_refused);
}

}  // namespace clvet::checks::kernel_not_found
