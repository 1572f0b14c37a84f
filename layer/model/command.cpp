#include "layer/model/command.hpp"

namespace clvet {
namespace {

std::string describe_command(CallStack call_stack, const std::string* kernel) {
  return kernel != nullptr ? "kernel '" + *kernel + "'" : std::string(name_of(call_stack.call));
}

}  // namespace

std::string Command::describe() const { return describe_command(call_stack, launch ? launch->kernel->name : nullptr); }

std::string describe(const Use& use) { return describe_command(use.call_stack, use.kernel); }

}  // namespace clvet
