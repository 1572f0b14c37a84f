// Describes all that goes into the build of a program.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

/// This is a header that was given to clCompileProgram.
struct EmbeddedHeader {
  std::string name;
  std::string source;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, source);
  }
};

struct TranslationUnit {
  std::string source;   // The application's strings are joined into one.
  std::string options;  // as the application gave them
  std::vector<EmbeddedHeader> headers;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, options, headers);
  }
};

struct DeviceFacts {
  uint32_t address_bits = 64;
  uint32_t opencl_version = 120;  // This is CL_DEVICE_VERSION as __OPENCL_VERSION__ spells it.
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // CL_DEVICE_OPENCL_C_FEATURES; empty before OpenCL 3.0
  bool image_support = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(address_bits, opencl_version, extensions, features, image_support);
  }
};

/// Keeps a file that the source included from disk, as it was when the program was built.
struct IncludedFile {
  std::string path;  // absolute
  std::string contents;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(path, contents);
  }
};

/// Splits build options at spaces, heeding quotes.
std::vector<std::string> split_options(std::string_view options);

}  // namespace clvet
