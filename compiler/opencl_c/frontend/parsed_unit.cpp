#include "compiler/opencl_c/frontend/parsed_unit.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/DiagnosticIDs.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>

#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <algorithm>
#include <functional>
#include <utility>

#include "compiler/opencl_c/frontend/builtin_overloads.hpp"
#include "compiler/opencl_c/frontend/clang_setup.hpp"
#include "compiler/opencl_c/frontend/driver_macros.hpp"
#include "compiler/opencl_c/frontend/remarks.hpp"
#include "compiler/opencl_c/frontend/token_recorder.hpp"

namespace clvet::compiler {
namespace {

// The specification says 1.2 where the options name no version, but some drivers default to their newest.
constexpr uint32_t kDefaultLanguages[] = {120, 300, 200};
constexpr int kMaxCorrections = 8;

/// Makes an obstacle of each of Clang's errors, and keeps the warnings that are of interest.
class DiagnosticCollector : public clang::DiagnosticConsumer {
 public:
  DiagnosticCollector(const TokenStream& stream, Inquiry& inquiry, std::vector<ClangWarning>& warnings,
                      std::vector<SourceRemark>& errors)
      : stream_(stream), inquiry_(inquiry), warnings_(warnings), errors_(errors) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Warning) return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (level == clang::DiagnosticsEngine::Warning) return keep_warning(diagnostic, message.str().str());
    const clang::SourceLocation location = diagnostic.getLocation();
    const std::string place =
        diagnostic.hasSourceManager() ? place_prefix(location, diagnostic.getSourceManager()) : "";
    Obstacle error{.reason = "Clang cannot parse it: " + place + message.str().str(), .is_error = true};
    if (!inquiry_.has_driver() && diagnostic.hasSourceManager())
      errors_.push_back(remark_at(location, diagnostic.getSourceManager(), message.str().str()));

    const std::optional<uint32_t> position = location.isValid() ? stream_.position_of(location) : std::nullopt;
    // A name that Clang stumbles over may be a macro of the driver's.
    if (position && clang::isValidAsciiIdentifier(stream_.tokens[*position].text)) {
      ask_about_name(stream_.tokens[*position].text, inquiry_);
    }
    // The preprocessor's errors, whose numbers come before the parser's, can affect all that follows them.
    const bool is_local =
        level != clang::DiagnosticsEngine::Fatal && diagnostic.getID() >= clang::diag::DIAG_START_PARSE;
    if (is_local && !stream_.tokens.empty()) error.token = position.value_or(stream_.tokens.size() - 1);
    inquiry_.add(std::move(error));
  }

 private:
  void keep_warning(const clang::Diagnostic& diagnostic, std::string message) {
    const unsigned id = diagnostic.getID();
    const std::string_view name = diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(id);
    const auto* group = std::ranges::find(kWarningGroups, name, &WarningGroup::name);
    // The other unused values are harmless.
    if (group == kWarningGroups.end() || (name == "unused-value" && id != clang::diag::warn_unused_comma_left_operand))
      return;
    warnings_.push_back({group, diagnostic.getLocation(), std::move(message)});
  }

  const TokenStream& stream_;
  Inquiry& inquiry_;
  std::vector<ClangWarning>& warnings_;
  std::vector<SourceRemark>& errors_;
};

bool is_argument_of_printf(const TokenStream& stream, uint32_t position) {
  for (int depth = 0; position > 0; --position) {
    const std::string& text = stream.tokens[position].text;
    if (text == ";" || text == "{") break;
    if (text == ")") ++depth;
    if (text == "(" && depth-- == 0) return stream.tokens[position - 1].text == "printf";
  }
  return false;
}

const Answers& answers_for(const HelperRequest& request, size_t unit) {
  static const Answers none;
  return unit < request.answers.size() ? request.answers[unit] : none;
}

}  // namespace

/// Holds what must be chosen before a parse, though only the parse shows whether the choice matters.
struct ParsedUnit::Setup {
  uint32_t default_language = 0;
  SearchOrder order;
  std::set<std::string> declared_builtins;

  friend bool operator==(const Setup&, const Setup&) = default;
};

/// Runs Clang once, and keeps its tree alive.
class ParsedUnit::Parse {
 public:
  Parse(const HelperRequest& request, size_t unit, const Setup& setup, TokenStream& tokens)
      : device_(request.device),
        setup_(setup),
        corrected_(setup),
        tokens_(tokens),
        inquiry_(answers_for(request, unit), request.may_probe),
        options_(read_options(request.units[unit], inquiry_)),
        files_(request.units[unit]) {
    if (!files_.is_faithful()) inquiry_.refuse("two of its headers have paths that only symbolic links tell apart");
    if (inquiry_.obstacles().empty() && start()) run();
  }
  Parse(const Parse&) = delete;
  Parse& operator=(const Parse&) = delete;
  ~Parse() {
    if (action_) action_->EndSourceFile();
  }

  bool has_tree() const { return action_ != nullptr; }
  clang::ASTContext& context() const { return compiler_.getASTContext(); }
  const Inquiry& inquiry() const { return inquiry_; }
  const std::vector<ClangWarning>& warnings() const { return warnings_; }
  const UnitOptions& options() const { return options_; }
  bool names_language() const { return options_.language != 0; }
  bool is_cxx() const { return !options_.cxx_standard.empty(); }
  llvm::Module* code() const {
    return is_cxx() ? static_cast<clang::CodeGenAction&>(*action_).getCodeGenerator()->GetModule() : nullptr;
  }
  bool has_errors() const { return llvm::any_of(inquiry_.obstacles(), std::mem_fn(&Obstacle::is_error)); }
  /// This differs from the setup given when the driver's answers call for another parse.
  const Setup& corrected_setup() const { return corrected_; }
  /// This is 0 unless the driver has named the version that it defaults to, and the source could mean something else in
  /// another.
  uint32_t drivers_language() const { return drivers_language_; }

  UnitReading reading() const {
    return {.files = files_.searched(),
            .answers = inquiry_.answers(),
            .open_questions = questions_for_probe(inquiry_, device_),
            .errors = errors_,
            .enabled_extensions = enabled_extensions_};
  }

 private:
  void create_diagnostics() {
#if CLANG_VERSION_MAJOR >= 20
    compiler_.createDiagnostics(*files_.file_system(), new DiagnosticCollector(tokens_, inquiry_, warnings_, errors_));
#else
    compiler_.createDiagnostics(new DiagnosticCollector(tokens_, inquiry_, warnings_, errors_));
#endif
  }

  bool start() {
    const uint32_t language = names_language() ? options_.language : setup_.default_language;
    add_compilers_files(files_, options_, device_, language, inquiry_);
    const std::vector<std::string> arguments = clang_arguments(options_, device_, language, setup_.order);
    std::vector<const char*> argv;
    argv.reserve(arguments.size());
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());

    std::unique_ptr<clang::FrontendAction> action = std::make_unique<clang::SyntaxOnlyAction>();
    if (is_cxx()) action = std::make_unique<clang::EmitLLVMOnlyAction>();
    create_diagnostics();
    if (clang::CompilerInvocation::CreateFromArgs(compiler_.getInvocation(), argv, compiler_.getDiagnostics())) {
      create_diagnostics();  // The diagnostics are made again, now that the warning options are known.
      compiler_.createFileManager(files_.file_system());
      if (compiler_.createTarget() && action->BeginSourceFile(compiler_, compiler_.getFrontendOpts().Inputs[0])) {
        action_ = std::move(action);
      }
    }
    if (!action_) inquiry_.add({.reason = "Clang could not be set up"});
    return has_tree();
  }

  void run() {
    clang::Preprocessor& preprocessor = compiler_.getPreprocessor();
    watch_macros(preprocessor, options_, tokens_, inquiry_);
    watch_header_search(preprocessor, options_.include_folders, files_, inquiry_, corrected_.order);
    if (!inquiry_.has_driver()) watch_extensions(preprocessor, enabled_extensions_);
    // The watcher then also sees the tokens of directives, where pasting may have made names that no callback tells of.
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([this, &preprocessor, record = record_tokens(preprocessor, tokens_),
                                  count = preprocessor.getTokenCount()](const clang::Token& token) mutable {
      const bool is_for_parser = std::exchange(count, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
      if (is_for_parser) {
        const bool was_empty = tokens_.tokens.empty();
        record(token);
        if (was_empty && !tokens_.tokens.empty()) declare_builtins(token.getLocation());
        if (token.is(clang::tok::eof)) compare_overloads();
        if (depends_on_language(token)) ask_for_language();
      } else if (preprocessor.isParsingIfOrElifDirective()) {
        ask_about_name(preprocessor, token, inquiry_);
      }
    });
    if (llvm::Error failure = action_->Execute()) inquiry_.add({.reason = llvm::toString(std::move(failure))});

    for (const auto& [position, name] : tokens_.compilers_strings) {
      if (inquiry_.has_driver() && !is_argument_of_printf(tokens_, position)) {
        inquiry_.refuse("only the driver knows the text of " + name + ", which is used outside printf", position);
      }
    }
  }

  void declare_builtins(clang::SourceLocation location) {
    for (const std::string& name : setup_.declared_builtins) declare_builtin(compiler_.getSema(), name, location);
  }

  void compare_overloads() {
    if (std::exchange(has_compared_overloads_, true)) return;
    const std::set<std::string> names = overloaded_builtins(compiler_.getSema());
    if (names.empty()) return;
    const Answer* stay_visible = inquiry_.ask(Question::Kind::overloads, "");
    if (stay_visible == nullptr || *stay_visible) corrected_.declared_builtins.insert(names.begin(), names.end());
  }

  // A pointer with no address space is private or generic, by the version, and these two can tell which.
  bool depends_on_language(const clang::Token& token) const {
    if (names_language() || tokens_.tokens.empty()) return false;
    if (token.is(clang::tok::kw__Generic)) return true;
    return token.is(clang::tok::identifier) && token.getIdentifierInfo()->getName().contains("overloadable");
  }

  void ask_for_language() {
    const Answer* version = inquiry_.ask(Question::Kind::macro, "__OPENCL_C_VERSION__");
    if (version != nullptr && *version) llvm::StringRef(**version).getAsInteger(10, drivers_language_);
  }

  const DeviceFacts& device_;
  const Setup setup_;
  Setup corrected_;
  TokenStream& tokens_;
  Inquiry inquiry_;
  const UnitOptions options_;
  UnitFiles files_;
  std::vector<ClangWarning> warnings_;
  std::vector<SourceRemark> errors_;
  std::vector<SourceRemark> enabled_extensions_;
  uint32_t drivers_language_ = 0;
  bool has_compared_overloads_ = false;
  clang::CompilerInstance compiler_;
  std::unique_ptr<clang::FrontendAction> action_;  // It is set while the tree is alive.
};

std::unique_ptr<ParsedUnit> ParsedUnit::parse(const HelperRequest& request, size_t unit) {
  std::unique_ptr<ParsedUnit> best;
  for (const uint32_t language : kDefaultLanguages) {
    if (best && request.device.is_target() && !llvm::is_contained(request.device.languages, language)) continue;
    std::unique_ptr<ParsedUnit> parsed;
    Setup setup{.default_language = language};
    for (int corrections = 0;; ++corrections) {
      parsed.reset(new ParsedUnit(request, unit, setup));
      const Parse& parse = *parsed->parse_;
      if (!parse.inquiry().open_questions().empty()) return parsed;
      Setup corrected = parse.corrected_setup();
      if (!best && parse.drivers_language() != 0) corrected.default_language = parse.drivers_language();
      if (corrected == setup) break;
      if (corrections == kMaxCorrections) {
        if (parsed->failure_.empty()) parsed->failure_ = "clvet finds no way to read it as the driver does";
        break;
      }
      setup = std::move(corrected);
    }
    if (parsed->parse_->names_language() || !parsed->parse_->has_errors()) return parsed;
    const auto damage = [](const ParsedUnit& each) {
      return each.failure_.empty() ? each.unread_functions_.size() : SIZE_MAX;
    };
    if (!best || damage(*parsed) < damage(*best)) best = std::move(parsed);
  }
  return best;
}

ParsedUnit::ParsedUnit(const HelperRequest& request, size_t unit, const Setup& setup)
    : parse_(std::make_unique<Parse>(request, unit, setup, tokens_)) {
  const std::vector<Obstacle>& obstacles = parse_->inquiry().obstacles();
  const Obstacle* fatal = obstacles.empty() ? nullptr : &obstacles.front();
  // Clang makes code only of a unit that is sound as a whole.
  if (parse_->has_tree() && !parse_->is_cxx())
    fatal = set_aside_functions(context(), tokens_, obstacles, unread_functions_);
  if (fatal != nullptr) failure_ = fatal->reason;
}

ParsedUnit::~ParsedUnit() = default;

clang::ASTContext& ParsedUnit::context() const { return parse_->context(); }

llvm::Module* ParsedUnit::code() const { return parse_->code(); }

const std::vector<ClangWarning>& ParsedUnit::warnings() const { return parse_->warnings(); }

std::string ParsedUnit::finite_math_option() const {
  for (const char* option : {"-cl-fast-relaxed-math", "-cl-finite-math-only"}) {
    if (llvm::is_contained(parse_->options().clang_arguments, option)) return option;
  }
  return "";
}

UnitReading ParsedUnit::reading() const { return parse_->reading(); }

}  // namespace clvet::compiler
