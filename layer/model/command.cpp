#include "layer/model/command.hpp"

namespace clvet {
namespace {

std::string describe_command(CallStack call_stack, const std::string* kernel) {
  return kernel != nullptr ? "kernel '" + *kernel + "'" : std::string(name_of(call_stack.call));
}

}  // namespace

Command::Command(std::pmr::memory_resource* arena) : waits(arena), accesses(arena) {
  constexpr size_t kUsualAccesses = 8;
  accesses.reserve(kUsualAccesses);
}

// These are long, and would otherwise be compiled into the wrapper of every enqueue.
Command::Command(const Command&) = default;
Command& Command::operator=(const Command&) = default;
Command::~Command() = default;

std::string Command::describe() const { return describe_command(call_stack, launch ? launch->kernel->name : nullptr); }

std::string describe(const Use& use) { return describe_command(use.call_stack, use.kernel); }

}  // namespace clvet
