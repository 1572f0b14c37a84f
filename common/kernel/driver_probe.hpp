// A probe is a kernel that asks a driver's compiler how it reads source.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel/build_inputs.hpp"

namespace clvet {

/// A header can be in these places. A question about the search spells them with these letters.
namespace header_place {
inline constexpr char kEmbedded = 'E';
inline constexpr char kWorkingDirectory = 'W';
inline constexpr char kIncludeFolder = 'I';
}  // namespace header_place

/// A driver may search differently for each of these forms of #include.
namespace include_form {
inline constexpr char kAngled = 'a';
inline constexpr char kQuotedInSource = 's';
inline constexpr char kQuotedInFile = 'f';
inline constexpr char kQuotedInEmbedded = 'e';
}  // namespace include_form

struct Question {
  enum class Kind : uint8_t {
    macro,         // The text is a name, and the answer is its expansion.
    feature_test,  // The text is such as "__has_builtin(x)", and the answer is its value.
    own_header,    // The text is such as "<x.h>". There is an answer if the driver brings that header along.
    search,        // The text is a form and the places that hold a header. The answer is the place that wins.
    option,        // The text is a -D or a -U, and the answer is the expansion of its macro.
    overloads,     // There is an answer if a built-in's overloads stay visible beside one that the source declares.
  };

  Kind kind = Kind::macro;
  std::string text;

  friend std::strong_ordering operator<=>(const Question&, const Question&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, text);
  }
};

/// An answer is empty when the macro is undefined or the header is not found.
using Answer = std::optional<std::string>;
using Answers = std::map<Question, Answer>;

/// Says whether a compiler that has this name takes it for an operator such as __has_builtin.
bool is_feature_test(std::string_view name);

/// A probe runs as one work-item. Its one argument is a buffer of `output_size` bytes.
struct Probe {
  static constexpr const char* kKernelName = "clvet_probe";

  struct File {
    std::string path;
    std::string contents;
  };

  std::string source;
  std::string options;  // Each comes after a space.
  std::vector<EmbeddedHeader> headers;
  std::vector<File> files;  // They must be on disk during the build.
  size_t output_size = 0;
};

/// Questions about the search need `folder`, which is new, empty and absolute. Their files are in it and in the working
/// directory.
Probe make_probe(const std::vector<Question>& questions, const std::string& folder);

/// Gives nothing unless the output answers every question.
std::optional<Answers> parse_probe_output(const std::vector<Question>& questions, std::string_view output);

}  // namespace clvet
