#include "checks/calls/common/rule.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clvet::checks {

Finding& cite(Finding& finding, const Rule& rule) {
  finding.rule("{}", rule.text).distinguish(rule.text);
  if (rule.code != CL_SUCCESS) finding.detail("the specification's error for this is {}", describe_error(rule.code));
  return finding;
}

Finding& report_message(Findings& out, const Rule& rule, std::string_view seen) {
  return cite(out.add("{}: {}", name_of(this_thread.frame->id), seen), rule);
}

bool names_call(std::string_view globs, CallId call) {
  const std::string name(name_of(call));
  return std::ranges::any_of(split(globs, ' '),
                             [&](std::string_view glob) { return matches_glob(std::string(glob), name); });
}

}  // namespace clvet::checks
