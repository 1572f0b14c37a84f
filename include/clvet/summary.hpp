// A kernel's accesses as expressions over its work-item ids and arguments.
#pragma once

#include <string>

namespace clvet {

struct AccessSummary {
  std::string failure;  // why the kernel could not be summarised; empty when it was

  template <class Archive>
  void serialize(Archive& archive) {
    archive(failure);
  }
};

}  // namespace clvet
