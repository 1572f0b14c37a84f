#include "compiler/opencl_c/frontend/token_recorder.hpp"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>

#include <memory>
#include <utility>

namespace clvet::compiler {
namespace {

constexpr int kDeepestPragmaMacro = 32;

class TokenRecorder : public clang::PPCallbacks {
 public:
  TokenRecorder(clang::Preprocessor& preprocessor, TokenStream& stream)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), stream_(stream) {}

  void record(const clang::Token& token) {
    const clang::SourceLocation location = token.getLocation();
    if (token.isAnnotation() || token.is(clang::tok::eof) || is_compilers_own(location)) return;
    stream_.positions.try_emplace(location, stream_.tokens.size());
    stream_.tokens.push_back({spell(token), std::exchange(directives_, {})});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const clang::MacroInfo* macro = definition.getMacroInfo();
    if (!macro || is_users_macro(*macro, sources_)) return;
    const std::string spelling = name.getIdentifierInfo()->getName().str();
    if (macro->isBuiltinMacro() ? !is_compilers_string(spelling) : spelling == kFeatureTestResult) return;
    if (macro->isFunctionLike() && !spelling.starts_with("as_")) return;
    kept_macros_[name.getLocation()] = {spelling, macro->isFunctionLike()};
  }

  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition&, const clang::MacroDirective*) override {
    if (!is_compilers_own(name.getLocation())) directives_ += "#undef " + preprocessor_.getSpelling(name) + "\n";
  }

  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind) override {
    if (is_compilers_own(location)) return;
    const std::vector<clang::Token> words = rest_of_directive();
    if (words.empty()) return;
    const std::string kind = preprocessor_.getSpelling(words.front());
    if (kind == "once" || kind == "message" || kind == "GCC" || kind.ends_with("_macro")) return;
    std::string line = "#pragma";
    for (const clang::Token& word : words) {
      // What cannot be expanded here is a loop hint, which the program means the same without.
      if (!append_expanded(word, kind == "OPENCL" || kind == "STDC" ? 0 : kDeepestPragmaMacro, line)) return;
    }
    directives_ += line + "\n";
  }

 private:
  struct KeptMacro {
    std::string name;
    bool takes_argument = false;
  };

  bool is_compilers_own(clang::SourceLocation location) const {
    return sources_.isInSystemHeader(sources_.getExpansionLoc(location));
  }

  /// Says where the outermost predefined macro that produced this token was used, if one did.
  clang::SourceLocation kept_macro_use(clang::SourceLocation location) const {
    clang::SourceLocation use;
    while (location.isMacroID()) {
      if (sources_.isMacroArgExpansion(location)) {
        if (use.isValid()) break;
        location = sources_.getImmediateSpellingLoc(location);
        continue;
      }
      location = sources_.getImmediateExpansionRange(location).getBegin();
      if (kept_macros_.count(location) == 0) break;
      use = location;
    }
    return use;
  }

  std::string spell(const clang::Token& token) {
    const clang::SourceLocation use = kept_macro_use(token.getLocation());
    const bool continues_use = std::exchange(last_use_, use) == use;
    if (use.isInvalid()) return preprocessor_.getSpelling(token);
    const KeptMacro& macro = kept_macros_[use];
    if (is_compilers_string(macro.name)) {
      stream_.compilers_strings[stream_.tokens.size()] = macro.name;
      // A twin has no headers, so its compiler could not name one.
      const bool names_header = macro.name.starts_with("__FILE") && !sources_.isInMainFile(use);
      if (names_header) return preprocessor_.getSpelling(token);
    }
    if (!macro.takes_argument) return continues_use ? "" : macro.name;
    // as_float(x) is __builtin_astype((x), float), and comes out as as_float((x)).
    if (token.is(clang::tok::kw___builtin_astype)) return macro.name;
    return token.isOneOf(clang::tok::l_paren, clang::tok::r_paren) ? preprocessor_.getSpelling(token) : "";
  }

  // The preprocessor is about to read these tokens itself, so they are read with a lexer of our own.
  std::vector<clang::Token> rest_of_directive() const {
    auto* current = static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer());
    if (!current) return {};
    const llvm::StringRef buffer = current->getBuffer();
    const clang::SourceLocation start = sources_.getSpellingLoc(current->getSourceLocation());
    const clang::SourceLocation file_start = sources_.getLocForStartOfFile(sources_.getFileID(start));
    clang::Lexer lexer(file_start, preprocessor_.getLangOpts(), buffer.begin(), current->getBufferLocation(),
                       buffer.end());
    lexer.setParsingPreprocessorDirective(true);
    std::vector<clang::Token> words;
    for (clang::Token word; (lexer.LexFromRawLexer(word), !word.isOneOf(clang::tok::eod, clang::tok::eof));) {
      words.push_back(word);
    }
    return words;
  }

  bool append_expanded(const clang::Token& word, int depth, std::string& line) const {
    const std::string text = preprocessor_.getSpelling(word);
    const clang::MacroInfo* macro = depth > 0 && word.isAnyIdentifier()
                                        ? preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(text))
                                        : nullptr;
    if (!macro || !is_users_macro(*macro, sources_)) {
      line += " " + text;
      return true;
    }
    if (macro->isFunctionLike()) return false;
    return llvm::all_of(macro->tokens(),
                        [&](const clang::Token& part) { return append_expanded(part, depth - 1, line); });
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  TokenStream& stream_;
  llvm::DenseMap<clang::SourceLocation, KeptMacro> kept_macros_;
  clang::SourceLocation last_use_;
  std::string directives_;
};

}  // namespace

bool is_users_macro(const clang::MacroInfo& macro, const clang::SourceManager& sources) {
  const clang::SourceLocation location = macro.getDefinitionLoc();
  return location.isValid() && !sources.isInSystemHeader(location) && !sources.isWrittenInBuiltinFile(location) &&
         !sources.isWrittenInCommandLineFile(location);
}

bool is_compilers_string(llvm::StringRef name) {
  return name == "__FILE__" || name == "__FILE_NAME__" || name == "__BASE_FILE__" || name == "__DATE__" ||
         name == "__TIME__" || name == "__TIMESTAMP__";
}

std::function<void(const clang::Token&)> record_tokens(clang::Preprocessor& preprocessor, TokenStream& stream) {
  auto owned = std::make_unique<TokenRecorder>(preprocessor, stream);
  TokenRecorder* recorder = owned.get();
  preprocessor.addPPCallbacks(std::move(owned));
  return [recorder](const clang::Token& token) { recorder->record(token); };
}

}  // namespace clvet::compiler
