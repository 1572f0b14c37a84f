#include "layer/model/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clvet {

bool KernelBindings::can_be_repeated() const {
  return !reaches_undeclared && std::ranges::count(arguments, KernelArgument::Kind::opaque, &KernelArgument::kind) == 0;
}

std::vector<const void*> KernelDeclarations::declared_pointers() const {
  std::vector<const void*> all;
  for (const auto& [name, pointers] : declared) all.insert(all.end(), pointers.begin(), pointers.end());
  return all;
}

std::string Kernel::describe_argument(size_t index) const {
  if (signature != nullptr && index >= parameter_count && index < signature->parameters.size()) {
    const Embedding& place = signature->parameters[index].embedding.value();
    return fmt::format("the pointer at byte {} of {}", place.offset, describe_argument(place.parameter));
  }
  const Parameter* known = parameter(index);
  if (known == nullptr || known->name.empty()) return fmt::format("argument {}", index);
  return fmt::format("'{}' (argument {})", known->name, index);
}

}  // namespace clvet
