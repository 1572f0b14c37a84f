// This part covers builds and the versions of calls. The others lie in not_portable/.
#include "checks/portability/breaches.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::checks::not_portable {
namespace {

void on_build(const BuildNotPortable& build, const State&, Findings& out) {
  for (const Breach& breach : build.breaches) {
    Finding& finding = report(breach, out).about(build.program).distinguish(breach.message);
    if (breach.span.line != 0) finding.in_program(build.program, breach.span);
  }
}

void on_any_call(const HandlesUsed& used, const State&, Findings& out) {
  const CallInfo& call = info_of(used.frame.id);
  if (call.since <= *target().version || !call.extension.name.empty() || call.name.ends_with("KHR")) return;
  // The allocation is what gets the finding about SVM.
  if (call.name.find("SVM") != std::string_view::npos && target().svm_capabilities == 0U) return;
  report({Topic::version,
          fmt::format("{} is new in OpenCL {}, and {} has OpenCL {}", call.name, dotted_version(call.since),
                      portability::describe(target()), dotted_version(*target().version)),
          fmt::format("define CL_TARGET_OPENCL_VERSION as {}, and the compiler will point out each newer call",
                      *target().version)},
         out);
}

}  // namespace

void listen(Listener& listener) {
  if (!loaded_target().profile) {
    return note_check_off(CheckId::not_portable,
                          settings().target.empty() ? "needs --target" : "the target is unreadable");
  }
  listen_for_questions(listener);
  listener.on(on_build);
  if (target().version) listener.on(on_any_call);
}

}  // namespace clvet::checks::not_portable
