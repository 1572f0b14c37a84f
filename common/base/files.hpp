// These functions give plain file access. The layer keeps no file open, because applications close and reuse
// descriptors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clvet {

class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  explicit operator bool() const { return descriptor_ >= 0; }
  int operator*() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Leaves the cause in errno when it fails. A closed pipe or a file size limit raises no signal. A signal
/// handler may call it.
bool write_all(int descriptor, std::string_view bytes);

/// These stop once they have more than `limit` bytes, and leave the cause in errno when they fail.
std::optional<std::string> read_all(int descriptor, size_t limit = SIZE_MAX);
std::optional<std::string> read_whole_file(const std::string& path, size_t limit = SIZE_MAX);

/// Returns an empty string when the directory is gone.
std::string working_directory();

}  // namespace clvet
