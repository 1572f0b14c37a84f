#include "layer/model/target.hpp"

#include "common/base/forever.hpp"
#include "common/formats/profile.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

LoadedTarget load_target() {
  if (settings().target.empty()) return {};
  try {
    return {load_profile(settings().target)};
  } catch (const BadProfile& error) {
    return {.error = error.what()};
  }
}

}  // namespace

const LoadedTarget& loaded_target() {
  static Forever<LoadedTarget> target(load_target());
  return *target;
}

}  // namespace clvet
