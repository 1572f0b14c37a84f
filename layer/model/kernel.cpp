#include "layer/model/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clvet {

bool KernelBindings::can_be_repeated() const {
  return !reaches_undeclared && std::ranges::count(arguments, KernelArgument::Kind::opaque, &KernelArgument::kind) == 0;
}

std::string Kernel::describe_argument(size_t index) const {
  const Parameter* known = parameter(index);
  if (known == nullptr || known->name.empty()) return fmt::format("argument {}", index);
  return fmt::format("'{}' (argument {})", known->name, index);
}

}  // namespace clvet
