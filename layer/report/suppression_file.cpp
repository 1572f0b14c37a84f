#include "layer/report/suppression_file.hpp"

#include "common/base/forever.hpp"
#include "layer/report/run.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {

const Suppressions& suppressions() {
  const std::string& path = settings().suppress;
  static Forever<Suppressions> file(path.empty() ? Suppressions{} : Suppressions::load(current_run().absolute(path)));
  return *file;
}

}  // namespace clvet
