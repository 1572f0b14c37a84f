#include "layer/state/command.hpp"

namespace clvet {
namespace {

std::string describe_command(Site site, const std::string* kernel) {
  return kernel != nullptr ? "kernel '" + *kernel + "'" : std::string(name_of(site.call));
}

}  // namespace

std::string Command::describe() const { return describe_command(site, launch ? launch->kernel->name : nullptr); }

std::string describe(const Use& use) { return describe_command(use.site, use.kernel); }

}  // namespace clvet
