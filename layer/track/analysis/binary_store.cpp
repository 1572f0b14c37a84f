#include "layer/track/analysis/binary_store.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "layer/track/analysis/disk_cache.hpp"

namespace clvet {

template <class Archive>
void serialize(Archive& archive, Sources& sources) {
  archive(sources.units, sources.link_options);
}

namespace {

// Raise the number when the layout of Sources or of its parts changes.
std::string binary_key(std::string_view binary) { return cache_key("source4", {binary}); }

}  // namespace

void remember_binary(std::string_view binary, const Sources& sources) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(sources);
  cache_put(binary_key(binary), bytes.str());
}

std::shared_ptr<const Sources> recall_binary(std::string_view binary) {
  const std::optional<std::string> stored = cache_get(binary_key(binary));
  if (!stored) return nullptr;
  std::istringstream bytes(*stored);
  cereal::BinaryInputArchive archive(bytes);
  auto sources = std::make_shared<Sources>();
  archive(*sources);
  return sources;
}

}  // namespace clvet
