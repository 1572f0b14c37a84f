// The user's cache: private, bounded in size, and safe under concurrent processes and damage.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace clvet {

/// A name for an entry, from its kind (a plain word) and everything that its content depends on.
std::string cache_key(std::string_view kind, std::initializer_list<std::string_view> inputs);

/// Nothing when the entry is missing or damaged.
std::optional<std::string> cache_get(const std::string& key);

/// Does nothing when the cache cannot be written.
void cache_put(const std::string& key, std::string_view bytes);

}  // namespace clvet
