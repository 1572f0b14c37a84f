// Recorded results and captured launches share one container: a magic, a version, and zstd frames that hold records.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/stored/codec.hpp"

struct ZSTD_CCtx_s;

namespace clvet::stored {

/// This bounds a frame before compression.
inline constexpr uint64_t kLargestFrame = uint64_t{80} << 20;

struct FileFormat {
  std::string_view magic;  // eight bytes
  std::string_view name;   // such as "a captured launch"
  uint32_t version = 0;
  uint64_t largest = 0;  // bytes of all frames before compression

  /// Returns the bytes that a file starts with.
  std::string preamble() const;
};

class Compressor {
 public:
  Compressor();

  /// Returns the records as one frame, with a checksum.
  std::string frame_of(std::string_view records);

 private:
  std::shared_ptr<ZSTD_CCtx_s> context_;
};

/// Returns a file's bytes, after a look at its start and its size. Throws Unreadable, like the next.
std::string read_stored_file(const std::string& path, const FileFormat& format);

/// Checks the sizes of all frames before it expands one.
void for_each_record(std::string_view file, const FileFormat& format,
                     const std::function<void(uint64_t kind, Decoder& body)>& visit);

/// Makes the folder and those above it, private to the user. Leaves the cause in errno when it fails.
bool make_private_folder(const std::string& path);

}  // namespace clvet::stored
