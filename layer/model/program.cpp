#include "layer/model/program.hpp"

#include <fmt/format.h>

namespace clvet {
namespace {

template <class Entry>
const Entry* entry_for(const std::vector<Entry>& entries, const Device& device) {
  for (const Object* whole = &device; whole != nullptr; whole = whole->parent.get()) {
    for (const Entry& entry : entries) {
      if (entry.device.get() == whole) return &entry;
    }
  }
  // PoCL lists the parent where a program was made for its sub-devices, and the other way round.
  for (const Entry& entry : entries) {
    if (entry.device->is_part_of(device)) return &entry;
  }
  return nullptr;
}

}  // namespace

const ProgramBuild* Program::build_for(const Device& device) const { return entry_for(builds, device); }

const KernelTarget* Kernel::target_for(const Device& device) const { return entry_for(targets, device); }

std::string Kernel::describe_argument(size_t index) const {
  const Parameter* known = parameter(index);
  if (known == nullptr || known->name.empty()) return fmt::format("argument {}", index);
  return fmt::format("'{}' (argument {})", known->name, index);
}

}  // namespace clvet
