#include "common/formats/catalog.hpp"

namespace clvet {
namespace {

constexpr CheckInfo kChecks[] = {
#include "generated/catalog_table.inc"
};

}  // namespace

std::span<const CheckInfo> all_checks() { return kChecks; }

const CheckInfo* find_check(std::string_view id) {
  for (const CheckInfo& check : all_checks()) {
    if (check.id == id) return &check;
  }
  return nullptr;
}

}  // namespace clvet
