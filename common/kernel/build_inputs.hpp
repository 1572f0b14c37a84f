// Describes all that goes into the build of a program.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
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

/// Keeps what was at a path where the source looked for a header, when the program was built.
struct SearchedFile {
  bool exists() const { return !real_path.empty(); }

  std::string path;       // It is absolute.
  std::string real_path;  // It has no links, and is empty when there was no file.
  std::string contents;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(path, real_path, contents);
  }
};

/// Holds what the driver's environment adds to the application's options.
struct DriverOptions {
  std::string appended;
  std::string unmodelled_variable;  // This names a variable that is set and whose effect clvet does not know.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(appended, unmodelled_variable);
  }
};

/// These are the bytes that were given for each specialization constant, by its id.
using Specializations = std::map<uint32_t, std::string>;

struct TranslationUnit {
  std::string all_options() const { return options + driver_options.appended; }

  std::string source;   // The application's strings are joined into one.
  std::string options;  // They are as the application gave them.
  std::vector<EmbeddedHeader> headers;
  DriverOptions driver_options;
  std::string working_directory;
  std::optional<std::vector<SearchedFile>> files;  // Once these are known, they stand in for the disk.
  std::string il;                                  // A unit of SPIR-V has this in place of a source.
  Specializations specializations;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, options, headers, driver_options, working_directory, files, il, specializations);
  }
};

struct DeviceFacts {
  uint32_t address_bits = 64;
  uint32_t opencl_version = 120;  // This is CL_DEVICE_VERSION as __OPENCL_VERSION__ spells it.
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // CL_DEVICE_OPENCL_C_FEATURES; empty before OpenCL 3.0
  bool image_support = true;
  /// Only a target lists its versions of OpenCL C. No driver can be asked, so a source gets nothing beyond these facts.
  std::vector<uint32_t> languages;

  bool is_target() const { return !languages.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(address_bits, opencl_version, extensions, features, image_support, languages);
  }
};

/// Splits build options at spaces, heeding quotes.
std::vector<std::string> split_options(std::string_view options);

}  // namespace clvet
