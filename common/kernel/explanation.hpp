// The helper works these facts out only for a kernel that has a finding, since no proof needs them.
#pragma once

#include <string>
#include <vector>

#include "common/kernel/kernel_info.hpp"

namespace clvet {

/// Describes one of `<`, `<=`, `>` and `>=` in the source, and the kernel with the boundary case on the other side.
struct ComparisonChange {
  SourceSpan span;
  std::string from;
  std::string to;
  AccessSummary summary;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, from, to, summary);
  }
};

struct Explanation {
  AccessSummary summary;                      // This one has its notes and its boundaries.
  std::vector<ComparisonChange> comparisons;  // Boundary::comparison indexes these.
  std::vector<uint32_t> discardable_sites;    // The kernel may throw away what these load.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(summary, comparisons, discardable_sites);
  }
};

}  // namespace clvet
