// Turns a finding, which refers to live state, into the record that the log holds.
#pragma once

#include <string>

#include "common/formats/record.hpp"
#include "layer/model/finding.hpp"
#include "layer/report/symbols.hpp"

namespace clvet {

/// Identifies a finding without symbols. Findings with equal raw identities have equal keys, but the reverse need not
/// hold.
std::string raw_identity_of(const Finding& finding);

/// The finding must have its call stack.
FindingRecord record_of(const Finding& finding, Symbolizer& symbolizer);

}  // namespace clvet
