// These are the records of a captured launch, as docs/stored-formats.md describes them. Flags, formats and modes have
// OpenCL's own numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/stored/container.hpp"
#include "common/stored/contents.hpp"

namespace clvet::stored {

inline constexpr FileFormat kCaptureFormat{"CLVETCAP", "a captured launch", 1, uint64_t{2} << 30};
/// This bounds the memory that a launch is given, before and after it together.
inline constexpr uint64_t kMostCapturedBytes = uint64_t{15} << 27;
inline constexpr uint64_t kMostCapturedText = uint64_t{64} << 20;

/// `clvet replay` sets this, so that unwritten memory holds zeros as it did at the capture.
inline constexpr const char* kReplayVariable = "CLVET_REPLAY";

struct NamedText {
  std::string name;
  std::string text;

  static void fields(auto& self, auto& io) { io(self.name, self.text); }
};

struct Specialization {
  uint32_t id = 0;
  std::string value;

  static void fields(auto& self, auto& io) { io(self.id, self.value); }
};

/// A unit is compiled on its own. It has either source or SPIR-V.
struct CapturedUnit {
  static constexpr uint64_t kKind = 2;

  std::string source;
  std::string il;
  std::vector<Specialization> specializations;
  std::string options;
  std::string working_directory;
  std::vector<NamedText> headers;  // as given to clCompileProgram
  std::vector<NamedText> files;    // from the disk, by absolute path

  static void fields(auto& self, auto& io) {
    io(self.source, self.il, self.specializations, self.options, self.working_directory, self.headers, self.files);
  }
};

struct CapturedObject {
  static constexpr uint64_t kKind = 3;
  enum class Kind : uint8_t { buffer, sub_buffer, image, svm, last = svm };

  /// Returns how many bytes a read of all of it gives. An image's rows are packed.
  uint64_t packed_size() const { return kind == Kind::image ? pixel_size * extent[0] * extent[1] * extent[2] : size; }

  Kind kind = Kind::buffer;
  uint64_t flags = 0;
  uint64_t size = 0;
  uint64_t parent = 0;        // from 1, among the earlier objects; 0 when it has bytes of its own
  uint64_t offset = 0;        // within the parent
  uint64_t misalignment = 0;  // of its host pointer, from a multiple of kHostAlignment
  uint32_t image_type = 0;
  uint32_t channel_order = 0;
  uint32_t channel_type = 0;
  uint64_t pixel_size = 0;
  std::vector<uint64_t> extent;  // as the region of a transfer of all of an image
  uint64_t row_pitch = 0;        // of an image within its parent

  static void fields(auto& self, auto& io) {
    io(self.kind, self.flags, self.size, self.parent, self.offset, self.misalignment, self.image_type,
       self.channel_order, self.channel_type, self.pixel_size, self.extent, self.row_pitch);
  }
};
inline constexpr uint64_t kHostAlignment = 4096;

struct CapturedArgument {
  enum class Kind : uint8_t { value, memory, null, local, sampler, last = sampler };

  std::string name;
  Kind kind = Kind::value;
  std::string value;
  uint64_t object = 0;  // from 1
  uint64_t offset = 0;  // of an SVM pointer in its allocation
  uint64_t local_size = 0;
  bool normalized = false;
  uint32_t addressing = 0;
  uint32_t filter = 0;

  static void fields(auto& self, auto& io) {
    io(self.name, self.kind, self.value, self.object, self.offset, self.local_size, self.normalized, self.addressing,
       self.filter);
  }
};

struct CapturedLaunch {
  static constexpr uint64_t kKind = 1;

  std::string kernel;
  uint64_t number = 0;
  std::string device;
  std::string mode;
  std::string link_options;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;  // empty for NULL, like the next
  std::vector<uint64_t> offset;
  std::vector<CapturedArgument> arguments;
  bool has_atomics = false;

  static void fields(auto& self, auto& io) {
    io(self.kernel, self.number, self.device, self.mode, self.link_options, self.global, self.local, self.offset,
       self.arguments, self.has_atomics);
  }
};

/// Holds bytes of an object from before the launch, or from after it. A block of an image is all of it.
struct Block {
  static constexpr uint64_t kKind = 4;

  uint64_t object = 0;
  uint64_t offset = 0;
  bool is_output = false;
  uint64_t argument = 0;  // Only an output has this, and the next two.
  ElementType type;
  uint64_t first = 0;  // the index of its first element
  std::string bytes;

  static void fields(auto& self, auto& io) {
    io(self.object, self.offset, self.is_output, self.argument, self.type, self.first);
  }
};

struct Capture {
  const CapturedObject& object(uint64_t number) const { return objects[number - 1]; }

  CapturedLaunch launch;
  std::vector<CapturedUnit> units;
  std::vector<CapturedObject> objects;
  std::vector<Block> blocks;  // Bytes that no input covers were unwritten.
};

/// Hands the file to `write` in pieces.
void write_capture(const Capture& capture, const std::function<void(std::string_view)>& write);

/// Throws Unreadable. In what it returns, every number of an object is valid and every block lies inside its object.
Capture parse_capture(std::string_view file);

}  // namespace clvet::stored
