#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace clvet::cli {

using OrderedJson = nlohmann::ordered_json;

/// Valid UTF-8 whatever the strings hold, and ASCII so that it is harmless on a terminal too.
inline std::string json_text(const OrderedJson& json) {
  return json.dump(2, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace clvet::cli
