// Finds the user's own file and line for a place in a program's source. A file is named only if its text matches, or if
// a #line directive names it.
#pragma once

#include <map>
#include <string>

#include "common/base/source_match.hpp"
#include "layer/model/finding.hpp"
#include "layer/report/symbols.hpp"

namespace clvet {

class SourceFinder {
 public:
  /// Without a symbolizer it is quick, and looks only at files that are named like OpenCL C.
  explicit SourceFinder(Symbolizer* symbolizer) : symbolizer_(symbolizer) {}

  KernelLine line_of(const ProgramText& program, const SourceSpan& span);

 private:
  struct Found {
    std::string path;
    SourceMatch match;
  };

  void search(const std::vector<std::string>& paths, const SourcePlace& place, Found& best);
  const std::string& contents_of(const std::string& path);

  Symbolizer* symbolizer_;
  std::map<std::string, std::string> contents_;
  size_t bytes_read_ = 0;
};

}  // namespace clvet
