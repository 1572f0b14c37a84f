#include "layer/track/analysis/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <vector>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/hash.hpp"
#include "common/base/uncancellable.hpp"
#include "common/formats/paths.hpp"

namespace clvet {
namespace {

constexpr uint64_t kCacheLimit = uint64_t{1} << 30;

// Listing the folder is slow, so a process does it at its first write and after each further 64 MiB.
constexpr uint64_t kBytesBetweenTrims = kCacheLimit / 16;
constinit std::atomic<uint64_t> written_since_trim{kBytesBetweenTrims};

const std::string& folder() {
  static Forever<std::string> path(cache_folder());
  return *path;
}

/// The checksum covers the key too, so an entry under the wrong name is damaged as well.
uint64_t checksum(const std::string& key, std::string_view bytes) { return content_hash(key) ^ content_hash(bytes); }

void remove_least_recently_used() {
  struct Entry {
    std::filesystem::path path;
    time_t used;
    uint64_t size;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator each(folder(), error), end; !error && each != end; each.increment(error)) {
    struct stat status{};
    if (lstat(each->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({each->path(), status.st_mtime, static_cast<uint64_t>(status.st_size)});
    total += status.st_size;
  }
  if (total <= kCacheLimit) return;
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= kCacheLimit - 2 * kBytesBetweenTrims) break;
    if (unlink(entry.path.c_str()) == 0) total -= entry.size;
  }
}

}  // namespace

std::string cache_key(std::string_view kind, std::initializer_list<std::string_view> inputs) {
  std::vector<XXH128_hash_t> hashes;
  for (const std::string_view input : inputs) hashes.push_back(XXH3_128bits(input.data(), input.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  return fmt::format("{}-{:016x}{:016x}", kind, hash.high64, hash.low64);
}

std::optional<std::string> cache_get(const std::string& key) {
  const Uncancellable uncancellable;
  if (folder().empty()) return std::nullopt;
  const Descriptor file(open((folder() + "/" + key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  std::optional<std::string> bytes = file ? read_all(*file) : std::nullopt;
  uint64_t stored = 0;
  if (!bytes || bytes->size() < sizeof stored) return std::nullopt;
  std::memcpy(&stored, bytes->data() + bytes->size() - sizeof stored, sizeof stored);
  bytes->resize(bytes->size() - sizeof stored);
  if (stored != checksum(key, *bytes)) return std::nullopt;
  futimens(*file, nullptr);
  return bytes;
}

void cache_put(const std::string& key, std::string_view bytes) {
  const Uncancellable uncancellable;
  if (folder().empty() || bytes.size() > kCacheLimit / 4) return;
  const std::string path = folder() + "/" + key;
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  const uint64_t sum = checksum(key, bytes);
  const bool written = write_all(*file, bytes) && write_all(*file, {reinterpret_cast<const char*>(&sum), sizeof sum});
  if (!written || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());

  written_since_trim += bytes.size();
  if (written_since_trim < kBytesBetweenTrims) return;
  written_since_trim = 0;
  remove_least_recently_used();
}

}  // namespace clvet
