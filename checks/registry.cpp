#include "checks/check.hpp"
#include "layer/support/settings.hpp"

#define CLVET_LISTENER(id, name)  \
  namespace clvet::checks::name { \
  void listen(Listener&);         \
  }
#include "generated/listener_list.inc"
#undef CLVET_LISTENER

namespace clvet {
namespace {

void register_if_enabled(std::string_view id, void (*listen)(Listener&)) {
  if (!is_enabled(id)) return;
  Listener listener(*find_check(id));
  listen(listener);
}

}  // namespace

void register_checks() {
#define CLVET_LISTENER(id, name) register_if_enabled(id, checks::name::listen);
#include "generated/listener_list.inc"
#undef CLVET_LISTENER
}

}  // namespace clvet
