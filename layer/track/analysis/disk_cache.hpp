// The user's cache is private and bounded in size. It tolerates concurrent processes and damaged entries.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace clvet {

/// Returns a name for an entry, from its kind (a plain word) and everything that its content depends on.
std::string cache_key(std::string_view kind, std::initializer_list<std::string_view> inputs);

/// Returns nothing when the entry is missing or damaged.
std::optional<std::string> cache_get(const std::string& key);

/// Does nothing when the cache cannot be written.
void cache_put(const std::string& key, std::string_view bytes);

}  // namespace clvet
