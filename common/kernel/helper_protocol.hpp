// The layer and the helper process exchange one request on the helper's stdin and one response on its
// stdout.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel/build_inputs.hpp"
#include "common/kernel/kernel_info.hpp"
#include "common/kernel/macro_probe.hpp"
#include "common/kernel/twin_source.hpp"

namespace clvet {

struct HelperRequest {
  std::vector<TranslationUnit> units;  // several for a linked program
  std::string working_directory;       // Relative include paths start here.
  DeviceFacts device;
  std::vector<MacroAnswer> macros;  // every answer so far for this device and these probe_options()
  /// When this is false, Clang's own definitions stand in for missing answers.
  bool may_probe = true;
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

}  // namespace clvet
