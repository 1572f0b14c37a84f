// The layer and the helper process exchange one request on the helper's stdin and one response on its
// stdout.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel/build_inputs.hpp"
#include "common/kernel/debug_protocol.hpp"
#include "common/kernel/driver_probe.hpp"
#include "common/kernel/explanation.hpp"
#include "common/kernel/kernel_info.hpp"
#include "common/kernel/twin_source.hpp"

namespace clvet {

struct HelperRequest {
  std::vector<TranslationUnit> units;  // A linked program has several.
  DeviceFacts device;
  std::vector<Answers> answers;  // Each unit has the driver's answers so far for its options.
  /// When this is false, Clang's own ways stand in for missing answers.
  bool may_probe = true;
  std::optional<TwinRequest> twin;  // This asks for a twin's source instead of the program's analysis.
  std::string explained_kernel;     // This asks for a kernel's explanation instead.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(units, device, answers, may_probe, twin, explained_kernel);
  }
};

/// Holds something that the compiler says about a place in a source.
struct SourceRemark {
  SourceSpan span;
  std::string text;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, text);
  }
};

/// Holds the inputs, beyond the unit itself, with which the helper read a unit.
struct UnitReading {
  std::vector<SearchedFile> files;  // This lists only what the helper looked for on the disk.
  Answers answers;
  std::vector<Question> open_questions;  // They are sorted, and one probe can ask them all.
  // Only a reading without a driver has these two.
  std::vector<SourceRemark> errors;
  std::vector<SourceRemark> enabled_extensions;  // by a #pragma

  template <class Archive>
  void serialize(Archive& archive) {
    archive(files, answers, open_questions, errors, enabled_extensions);
  }
};

struct HelperResponse {
  enum class Outcome : uint8_t {
    done,
    failed,
    needs_answers,  // The layer is to ask the driver the open questions, and then the helper again.
  };
  Outcome outcome = Outcome::failed;
  std::string failure;
  ProgramInfo program;  // It is empty when something else was asked for.
  /// These kernels reach a function that could not be read, for the reason given. `program` leaves them out.
  std::map<std::string, std::string> unread_kernels;
  TwinSource twin;
  Explanation explanation;
  std::vector<UnitReading> readings;  // Each unit has one, if the analysis was asked for.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(outcome, failure, program, unread_kernels, twin, explanation, readings);
  }
};

std::string encode(const HelperRequest& request);
std::string encode(const HelperResponse& response);
std::string encode(const Answers& answers);
std::string encode(const DebugRequest& request);
std::string encode(const DebugResponse& response);

/// Each gives nothing for bytes that are cut short, or that another version of clvet wrote.
std::optional<HelperRequest> decode_request(std::string_view bytes);
std::optional<HelperResponse> decode_response(std::string_view bytes);
std::optional<Answers> decode_answers(std::string_view bytes);
std::optional<DebugRequest> decode_debug_request(std::string_view bytes);
std::optional<DebugResponse> decode_debug_response(std::string_view bytes);

}  // namespace clvet
