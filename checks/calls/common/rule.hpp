// This file describes a rule of the specification, and reports that a call broke it.
#pragma once

#include <string>
#include <string_view>

#include "checks/check.hpp"

namespace clvet::checks {

/// scripts/generate_coverage.py reads every `constexpr Rule` into docs/coverage.md.
struct Rule {
  std::string_view calls;  // globs, separated by spaces
  cl_int code;             // that the specification gives; CL_SUCCESS when it gives none
  std::string_view text;
};

/// Adds the rule and its error code to a finding.
Finding& cite(Finding& finding, const Rule& rule);

Finding& report_message(Findings& out, const Rule& rule, std::string_view seen);

/// Reports that the current call breaks the rule. `seen` tells the values that break it.
template <class... Values>
[[gnu::cold]] Finding& report(Findings& out, const Rule& rule, fmt::format_string<Values...> seen, Values&&... values) {
  return report_message(out, rule, fmt::format(seen, std::forward<Values>(values)...));
}

/// Tells whether one of the globs, which are separated by spaces, matches the call's name.
bool names_call(std::string_view globs, CallId call);

}  // namespace clvet::checks
