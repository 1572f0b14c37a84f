#include "checks/kernels/source_warnings.hpp"

namespace clvet::checks::kernel_warning {
namespace {

void report(const Launch& launch, const SourceWarning& warning, Findings& found) {
  Finding& finding = found.add("in kernel '{}', {}", *launch.kernel->name, warning.message);
  locate(finding, launch, warning.span, "")
      .detail("Clang calls this kind of flaw -W{}", warning.option)
      .distinguish(warning.message)
      .advise("{}", warning.advice);
}

}  // namespace

void listen(Listener& listener) { listen_for_warnings<SourceWarning::Kind::diagnostic, report>(listener); }

}  // namespace clvet::checks::kernel_warning
