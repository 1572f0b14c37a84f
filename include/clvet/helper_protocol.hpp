// What the layer and the helper process say to each other: one request on the helper's stdin, one response on its
// stdout.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clvet/kernel_info.hpp"
#include "clvet/twin_source.hpp"

namespace clvet {

/// A header given to clCompileProgram.
struct EmbeddedHeader {
  std::string name;
  std::string source;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, source);
  }
};

struct TranslationUnit {
  std::string source;   // the pieces, joined
  std::string options;  // as the application gave them
  std::vector<EmbeddedHeader> headers;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, options, headers);
  }
};

struct DeviceFacts {
  uint32_t address_bits = 64;
  uint32_t opencl_version = 120;  // of CL_DEVICE_VERSION, as __OPENCL_VERSION__ spells it
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // CL_DEVICE_OPENCL_C_FEATURES; empty before OpenCL 3.0
  bool image_support = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(address_bits, opencl_version, extensions, features, image_support);
  }
};

/// What the driver's compiler predefines a name as.
struct MacroAnswer {
  std::string name;
  bool defined = false;
  std::string expansion;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, defined, expansion);
  }
};

/// A file that the source included from disk, as it was when the program was built.
struct IncludedFile {
  std::string path;  // absolute
  std::string contents;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(path, contents);
  }
};

struct HelperRequest {
  std::vector<TranslationUnit> units;  // several for a linked program
  std::string working_directory;       // that relative include paths start from
  DeviceFacts device;
  std::vector<MacroAnswer> macros;  // every answer so far for this device and these probe_options()
  bool may_probe = true;            // otherwise Clang's own definitions stand in for missing answers
  std::optional<TwinRequest> twin;  // asks for a twin's source instead of the program's analysis
  std::vector<IncludedFile> files;  // these are not read from disk

  template <class Archive>
  void serialize(Archive& archive) {
    archive(units, working_directory, device, macros, may_probe, twin, files);
  }
};

struct HelperResponse {
  enum class Outcome : uint8_t {
    done,
    failed,
    needs_macros,  // run `probe_source`, add its answers to the request, and ask again
  };
  Outcome outcome = Outcome::failed;
  std::string failure;
  ProgramInfo program;  // empty when a twin was asked for
  TwinSource twin;
  std::vector<IncludedFile> included_files;  // empty when a twin was asked for
  std::string probe_source;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(outcome, failure, program, twin, included_files, probe_source);
  }
};

std::string encode(const HelperRequest& request);
std::string encode(const HelperResponse& response);
std::string encode(const std::vector<MacroAnswer>& answers);

/// Each gives nothing for bytes that are cut short, or that another version of clvet wrote.
std::optional<HelperRequest> decode_request(std::string_view bytes);
std::optional<HelperResponse> decode_response(std::string_view bytes);
std::optional<std::vector<MacroAnswer>> decode_answers(std::string_view bytes);

uint64_t content_hash(std::string_view bytes);

/// Splits build options at spaces, heeding quotes.
std::vector<std::string> split_options(std::string_view options);

// A probe is built with probe_options() and run as one work-item. Its one argument is a buffer of kProbeOutputSize
// bytes, which parse_probe_output() reads.
inline constexpr const char* kProbeKernelName = "clvet_probe";
inline constexpr size_t kProbeOutputSize = 65536;

/// Those of a program's options that change what the driver predefines, and "-w".
std::string probe_options(std::string_view program_options);
std::string make_probe_source(const std::vector<std::string>& names);
std::optional<std::vector<MacroAnswer>> parse_probe_output(std::string_view output);

}  // namespace clvet
