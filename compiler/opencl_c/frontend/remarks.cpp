#include "compiler/opencl_c/frontend/remarks.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include <memory>
#include <utility>

#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {
namespace {

class ExtensionWatcher : public clang::PPCallbacks {
 public:
  ExtensionWatcher(const clang::SourceManager& sources, std::vector<SourceRemark>& enabled)
      : sources_(sources), enabled_(enabled) {}

  void PragmaOpenCLExtension(clang::SourceLocation location, const clang::IdentifierInfo* name, clang::SourceLocation,
                             unsigned state) override {
    constexpr unsigned kEnable = 1;
    if (state != kEnable || name->isStr("all") || sources_.isInSystemHeader(sources_.getExpansionLoc(location))) return;
    enabled_.push_back(remark_at(location, sources_, name->getName().str()));
  }

 private:
  const clang::SourceManager& sources_;
  std::vector<SourceRemark>& enabled_;
};

}  // namespace

SourceRemark remark_at(clang::SourceLocation location, const clang::SourceManager& sources, std::string text) {
  if (location.isInvalid()) return {.text = std::move(text)};
  location = sources.getFileLoc(location);
  const auto [file, offset] = sources.getDecomposedLoc(location);
  SourceSpan span{.file = shown_file_name(sources.getBufferName(location)),
                  .line = sources.getLineNumber(file, offset),
                  .column = sources.getColumnNumber(file, offset),
                  .length = 1};
  const llvm::StringRef line = sources.getBufferData(file)
                                   .substr(offset - (span.column - 1), SourceSpan::kLongestQuotedLine + 1)
                                   .take_until([](char c) { return c == '\n' || c == '\r' || c == 0; });
  if (line.size() <= SourceSpan::kLongestQuotedLine) span.line_text = line.str();
  return {std::move(span), std::move(text)};
}

void watch_extensions(clang::Preprocessor& preprocessor, std::vector<SourceRemark>& enabled) {
  preprocessor.addPPCallbacks(std::make_unique<ExtensionWatcher>(preprocessor.getSourceManager(), enabled));
}

}  // namespace clvet::compiler
