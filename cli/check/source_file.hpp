// Has the helper read one file with no driver, and turns what it says into findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/device_profile.hpp"
#include "common/formats/record.hpp"

namespace clvet::cli {

struct FileVerdict {
  std::vector<FindingRecord> findings;  // by file and line
  std::string failure;                  // It says why some or all of the file was not checked.
};

FileVerdict check_source_file(const std::string& path, const std::string& build_options,
                              const std::optional<DeviceProfile>& target);

}  // namespace clvet::cli
