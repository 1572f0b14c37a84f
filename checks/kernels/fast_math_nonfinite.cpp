#include "checks/kernels/source_warnings.hpp"

namespace clvet::checks::fast_math_nonfinite {
namespace {

void report(const Launch& launch, const SourceWarning& warning, Findings& found) {
  Finding& finding = found.add("in kernel '{}', {}", *launch.kernel->name, warning.message);
  locate(finding, launch, warning.span, "the compiler may drop this test")
      .detail("{} promises that no argument or result is a NaN or an infinity", warning.option)
      .shares_cause("finite math " + launch.kernel->program().describe())
      .advise("{}", warning.advice);
  for (const ProgramBuild& build : launch.kernel->program().builds) {
    if (finding.related.empty()) finding.see("built", build.call_stack);
  }
}

}  // namespace

void listen(Listener& listener) { listen_for_warnings<SourceWarning::Kind::non_finite_test, report>(listener); }

}  // namespace clvet::checks::fast_math_nonfinite
