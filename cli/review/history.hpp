// `clvet report --object` shows the calls that were made on one object.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/log/log.hpp"
#include "cli/review/tables.hpp"

namespace clvet::cli {

/// A person may name an object as "buffer #1", "buffer1", or the name that the program gave it.
class ObjectName {
 public:
  explicit ObjectName(std::string_view typed);

  bool is_among(const std::vector<std::string>& labels) const;
  bool is_in(const FindingRecord& finding) const;

 private:
  std::string typed_;
  std::string squeezed_;
};

/// Returns a table for each process that has calls on the object in its trace, or else in its flight recorder.
std::vector<Table> history_of(const ObjectName& object, const Log& log);

}  // namespace clvet::cli
