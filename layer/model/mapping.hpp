// Models the mappings of a storage. A program may keep very many of them open, so no question scans them all.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "layer/model/object.hpp"
#include "layer/model/region.hpp"

namespace clvet {

struct Memory;

struct Mapping {
  std::weak_ptr<const Memory> memory;
  uint64_t memory_serial = 0;
  Label memory_label;
  ByteRange memory_bytes;
  void* pointer = nullptr;  // as the application got it
  Region region;            // within the storage
  Region host_region;       // from `pointer`
  cl_map_flags flags = 0;
  CallStack mapped;
  Position map_position;
  bool coherent = false;  // of fine-grained SVM, which needs no mapping
  bool open = true;       // until an unmap is enqueued
  CallStack unmapped;
  Position unmap_position;
  uint64_t serial = 0;  // its place among the mappings of its storage
  Attachments attached;

  /// On every driver, a map with no flags is for both reading and writing.
  bool writes() const {
    return (flags & CL_MAP_READ) == 0 || (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  }
  bool is_of_svm() const { return mapped.call == CallId::EnqueueSVMMap; }
};

/// Holds the mappings that are open, and those with an unmap that may not be complete.
class MappingTable {
 public:
  using Entry = std::shared_ptr<const Mapping>;

  /// A mapping is found by its own bytes, or by those of the memory object that it maps. SVM is no memory object.
  enum class By : uint8_t { region, object };

  /// Coherent mappings are never found.
  struct Query {
    By by = By::region;
    ByteRange bytes;
    bool only_writers = false;
    const Position* command = nullptr;  // If set, a mapping also counts unless its unmap precedes this command.
  };

  // Iteration is in the order of the maps.
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  bool empty() const { return all_.empty(); }
  bool has_open() const { return all_.size() > unmapped_; }

  /// Of several that returned this pointer, it finds the oldest, but for SVM the innermost.
  Entry find_open(const Memory& memory, const void* pointer) const;

  /// Returns the first mapping that overlaps the bytes and that `accepts` takes.
  Entry find(const Query& query, const Order& order, const std::function<bool(const Mapping&)>& accepts) const;

  void add(const std::shared_ptr<Mapping>& mapping);

  /// A mapping that is in the table may get another pointer, be unmapped or be opened again only through this.
  void change(const Entry& mapping, const std::function<void(Mapping&)>& apply);

  /// Hears of each command on the storage, and now and then drops the unmaps that no longer matter.
  void note_command(const Position& command, const Order& order) {
    if (unmapped_ != 0 && 2 * ++work_since_sweep_ >= unmapped_) sweep(command, order);
  }

 private:
  enum class Purpose : uint8_t { write, read, coherent };

  /// Ranges of about one size lie together, by their start. So those that can reach a given byte are neighbours.
  struct RangeKey {
    By by = By::region;
    bool open = false;
    Purpose purpose = Purpose::write;
    int size_bits = 0;
    uint64_t begin = 0;
    uint64_t serial = 0;

    friend auto operator<=>(const RangeKey&, const RangeKey&) = default;
  };

  struct PointerKey {
    uintptr_t pointer = 0;
    uint64_t memory_serial = 0;
    uint64_t rank = 0;

    friend auto operator<=>(const PointerKey&, const PointerKey&) = default;
  };

  struct Older {
    bool operator()(const Entry& first, const Entry& second) const { return first->serial < second->serial; }
  };

  static RangeKey range_key(const Mapping& mapping, By by);
  static PointerKey pointer_key(const Mapping& mapping);
  Entry find_in_group(RangeKey group, ByteRange bytes, const std::function<bool(const Mapping&)>& accepts) const;
  void insert(const Entry& mapping);
  void erase(const Entry& mapping);
  void sweep(const Position& command, const Order& order);

  std::set<Entry, Older> all_;
  std::map<RangeKey, Entry> by_range_;
  std::map<PointerKey, Entry> open_by_pointer_;
  uint64_t last_serial_ = 0;
  size_t unmapped_ = 0;
  std::optional<Tick> after_unmaps_;  // a command that follows all of the unmaps
  mutable size_t work_since_sweep_ = 0;
};

}  // namespace clvet
