#include "layer/model/events.hpp"

#include <fmt/format.h>

namespace clvet {

std::string HandleUse::argument_name() const {
  return index < 0 ? std::string(argument->name) : fmt::format("{}[{}]", argument->name, index);
}

}  // namespace clvet
