#include "compiler/opencl_c/frontend/inquiry.hpp"

#include <clang/Basic/SourceManager.h>

#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {

const Answer* Inquiry::ask(Question::Kind kind, std::string text) {
  if (!has_driver_) return nullptr;
  Question question{kind, std::move(text)};
  if (const auto found = answers_.find(question); found != answers_.end()) return &found->second;
  open_questions_.insert(std::move(question));
  return nullptr;
}

void Inquiry::refuse(const std::string& why, std::optional<uint32_t> token) {
  add({.reason = "clvet cannot read it as the driver does: " + why, .token = token});
}

std::string place_prefix(clang::SourceLocation location, const clang::SourceManager& sources) {
  if (location.isInvalid()) return {};
  location = sources.getFileLoc(location);
  const std::string file = shown_file_name(sources.getBufferName(location));
  return (file.empty() ? "line " : file + ":") + std::to_string(sources.getSpellingLineNumber(location)) + ": ";
}

}  // namespace clvet::compiler
