#include "checks/registry.hpp"

#include "checks/check.hpp"
#include "layer/runtime/settings.hpp"

#define CLVET_LISTENER(id, name)  \
  namespace clvet::checks::name { \
  void listen(Listener&);         \
  }
#include "generated/listener_list.inc"
#undef CLVET_LISTENER

namespace clvet {
namespace {

void register_if_enabled(CheckId id, void (*listen)(Listener&)) {
  if (!is_enabled(id)) return;
  Listener listener(info_of(id));
  listen(listener);
}

}  // namespace

void register_checks() {
#define CLVET_LISTENER(id, name) register_if_enabled(CheckId::id, checks::name::listen);
#include "generated/listener_list.inc"
#undef CLVET_LISTENER
}

}  // namespace clvet
