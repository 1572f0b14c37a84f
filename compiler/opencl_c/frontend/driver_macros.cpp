#include "compiler/opencl_c/frontend/driver_macros.hpp"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include <memory>
#include <sstream>

#include <fmt/format.h>
#include "compiler/opencl_c/frontend/token_recorder.hpp"
#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kCommonNames = R"(
  __OPENCL_VERSION__ __OPENCL_C_VERSION__ __OPENCL_CPP_VERSION__ CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2
  CL_VERSION_2_0 CL_VERSION_2_1 CL_VERSION_2_2 CL_VERSION_3_0 CL_VERSION_3_1
  __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __EMBEDDED_PROFILE__
  __FAST_RELAXED_MATH__ __FINITE_MATH_ONLY__ FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF NULL M_PI M_PI_F M_E M_LN2
  FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON INT_MAX INT_MIN UINT_MAX INFINITY NAN MAXFLOAT
  __cplusplus __STDC__ __STDC_VERSION__ __GNUC__ __clang__ __clang_major__ __clang_minor__ _MSC_VER _WIN32 _WIN64
  __APPLE__ __linux__ __unix__ __ANDROID__ __LP64__ __x86_64__ __i386__ __aarch64__ __arm__ __SSE2__ __AVX__ __AVX2__
  __CUDACC__ __CUDA_ARCH__ __HIPCC__ __METAL_VERSION__ __NV_CL_C_VERSION __NVPTX__ __AMD__ __AMDGCN__ __GPU__ __CPU__
  __SPIR__ __SPIR32__ __SPIR64__ __SPIRV__ __INTEL_COMPILER __OPENCL__ _OPENMP POCL_DEVICE_ADDRESS_BITS
  cl_khr_fp64 cl_khr_fp16 cl_amd_fp64 cl_khr_int64 cles_khr_int64 cl_khr_byte_addressable_store cl_khr_3d_image_writes
  cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups
  cl_khr_subgroup_shuffle cl_khr_depth_images cl_khr_gl_sharing cl_intel_subgroups cl_intel_subgroups_short
  cl_intel_printf cl_amd_printf cl_amd_media_ops cl_amd_media_ops2 cl_nv_pragma_unroll cl_nv_compiler_options
  cl_clang_storage_class_specifiers __opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_subgroups
  __opencl_c_generic_address_space __opencl_c_program_scope_global_variables __opencl_c_pipes
  __opencl_c_work_group_collective_functions min max clamp abs mad fma mix printf inline restrict
  __has_builtin __has_attribute __has_feature __has_extension
)";

// Clang has these, and would answer them for its own target and version.
constexpr const char* kClangsFeatureTests[] = {
    "__has_attribute",  "__has_builtin",          "__has_c_attribute",        "__has_constexpr_builtin",
    "__has_extension",  "__has_cpp_attribute",    "__has_declspec_attribute", "__has_feature",
    "__has_warning",    "__is_identifier",        "__is_target_arch",         "__is_target_environment",
    "__is_target_os",   "__is_target_variant_os", "__is_target_vendor",       "__is_target_variant_environment",
    "__building_module"};

/// These are no macros, or else they mean the same in every compiler.
bool needs_no_answer(llvm::StringRef name) {
  static const llvm::Regex names(
      "^(defined|_Pragma|__(VA_ARGS|VA_OPT|LINE|COUNTER|INCLUDE_LEVEL)__|__has_include|__clvet_.*)$");
  return names.match(name) || is_compilers_string(name);
}

/// Clang answers these, and the watcher of the header search checks on it.
bool searches_for_files(std::string_view name) { return name.starts_with("__has_include") || name == "__has_embed"; }

bool is_reserved(std::string_view name) {
  return name.starts_with("_") || name.starts_with("cl_") || name.starts_with("cles_") || name.starts_with("FP_");
}

/// Says whether text means the same to Clang as to the driver, as literals, operators and basic types do.
bool is_plain_constant(const std::string& expansion) {
  static const llvm::Regex plain(R"(^([^A-Za-z0-9_"']|[0-9][A-Za-z0-9_.]*|"([^"\\]|\\.)*"|)"
                                 R"((void|char|short|int|long|signed|unsigned|float|double)([ *)]|$))*$)");
  return plain.match(expansion);
}

/// Says whether Clang is given the driver's expansion in place of its own.
bool is_adopted(const std::string& name, const std::string& expansion) {
  // The summary knows samplers and fences by Clang's numbers, and the twin keeps their names.
  if (name.starts_with("CLK_")) return false;
  // A driver may define a keyword such as `inline` away, which Clang needs no telling.
  if (expansion.empty()) return name.front() < 'a' || is_reserved(name);
  return is_plain_constant(expansion);
}

std::string redefinition(const std::string& name, const std::string& rest) {
  return "#undef " + name + "\n#define " + name + rest + "\n";
}

std::string feature_test_definition(const std::string& name) {
  return redefinition(name, "(x) " + std::string(kFeatureTestResult));
}

std::string bare_text(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '(' || c == ')'; });
  return text;
}

class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, const UnitOptions& options, const TokenStream& stream,
               Inquiry& inquiry)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        options_(options),
        stream_(stream),
        inquiry_(inquiry) {}

  void Ifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }
  void Ifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }
  void Elifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }
  void Elifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs* arguments) override {
    const clang::MacroInfo* macro = definition.getMacroInfo();
    if (macro == nullptr || sources_.isInSystemHeader(sources_.getExpansionLoc(token.getLocation()))) return;
    const std::string name = token.getIdentifierInfo()->getName().str();
    if (is_users_macro(*macro, sources_)) {
      check_users_macro(*token.getIdentifierInfo(), *macro, arguments);
    } else if (is_feature_test(name)) {
      answer_feature_test(token, name, arguments);
    } else if (macro->isObjectLike() && !needs_no_answer(name)) {
      check_predefined_macro(token, name, *macro);
    }
  }

 private:
  void test(const clang::Token& name) { ask_about_name(preprocessor_, name, inquiry_); }

  void check_users_macro(const clang::IdentifierInfo& name, const clang::MacroInfo& macro,
                         const clang::MacroArgs* arguments) {
    const auto [known, is_new] = joins_tokens_.try_emplace(&macro);
    if (is_new) {
      known->second = llvm::any_of(macro.tokens(), [](const clang::Token& part) {
        return part.isOneOf(clang::tok::hash, clang::tok::hashhash);
      });
      if (std::string_view(sources_.getBufferName(macro.getDefinitionLoc())) == kOptionsFile) check_option(name);
    }
    if (!known->second || arguments == nullptr) return;
    // Had the driver defined a name that is pasted or quoted here, its value would have come instead.
    for (unsigned index = 0; index < arguments->getNumMacroArguments(); ++index) {
      for (const clang::Token* part = arguments->getUnexpArgument(index); part->isNot(clang::tok::eof); ++part) {
        if (part->is(clang::tok::identifier) && part->getIdentifierInfo()->getName().size() > 2 &&
            is_reserved(part->getIdentifierInfo()->getName())) {
          test(*part);
        }
      }
    }
  }

  void check_option(const clang::IdentifierInfo& identifier) {
    const std::string name = identifier.getName().str();
    bool is_contested = options_.quoted_macros.contains(name);
    for (const clang::MacroDirective* earlier = preprocessor_.getLocalMacroDirectiveHistory(&identifier);
         earlier != nullptr; earlier = earlier->getPrevious()) {
      const auto* definition = llvm::dyn_cast<clang::DefMacroDirective>(earlier);
      if (definition != nullptr && !is_users_macro(*definition->getInfo(), sources_)) is_contested = true;
    }
    const auto question = options_.questions.find(name);
    if (is_contested && question != options_.questions.end()) inquiry_.ask(Question::Kind::option, question->second);
  }

  void answer_feature_test(const clang::Token& token, const std::string& name, const clang::MacroArgs* arguments) {
    if (name == "__has_include") return;
    if (searches_for_files(name) || arguments == nullptr) return refuse(token, "it uses " + name);
    std::string operand;
    for (const clang::Token* part = arguments->getUnexpArgument(0); part->isNot(clang::tok::eof); ++part) {
      operand += preprocessor_.getSpelling(*part);
      const clang::IdentifierInfo* identifier = part->getIdentifierInfo();
      const clang::MacroInfo* macro = identifier != nullptr ? preprocessor_.getMacroInfo(identifier) : nullptr;
      // Compilers differ on whether they expand the operand.
      if (macro != nullptr && is_users_macro(*macro, sources_)) refuse(token, "the operand of " + name + " is a macro");
    }
    const Answer* answer = inquiry_.ask(Question::Kind::feature_test, name + "(" + operand + ")");
    const bool is_number = answer != nullptr && *answer && llvm::Regex("^[0-9]+L?$").match(**answer);
    if (answer != nullptr && !is_number) refuse(token, "the driver has no value for " + name + "(" + operand + ")");

    // The test expands to this macro next.
    clang::Token value;
    value.startToken();
    value.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(is_number ? **answer : "0", value);
    clang::MacroInfo* result = preprocessor_.AllocateMacroInfo(value.getLocation());
    result->setTokens({value}, preprocessor_.getPreprocessorAllocator());
    result->setDefinitionEndLoc(value.getLocation());
    preprocessor_.appendDefMacroDirective(preprocessor_.getIdentifierInfo(kFeatureTestResult), result);
  }

  void check_predefined_macro(const clang::Token& token, const std::string& name, const clang::MacroInfo& macro) {
    const bool is_tested = preprocessor_.isParsingIfOrElifDirective();
    // The specification fixes the value of a macro such as FLT_MAX.
    if (!is_tested && !is_reserved(name)) return;
    const Answer* answer = inquiry_.ask(Question::Kind::macro, name);
    if (answer == nullptr || !*answer || is_adopted(name, **answer)) return;
    std::string ours;
    for (const clang::Token& part : macro.tokens()) ours += preprocessor_.getSpelling(part);
    if (bare_text(ours) == bare_text(**answer)) return;
    // Where Clang lacks the macro its name stays, which is 0 in a conditional as any other name is.
    static const llvm::Regex identifier("^[A-Za-z_][A-Za-z0-9_]*$");
    if (ours == name && (!is_tested || identifier.match(**answer))) return;
    refuse(token, "the driver defines " + name + " as '" + **answer + "'");
  }

  void refuse(const clang::Token& token, const std::string& why) {
    std::optional<uint32_t> position;
    if (!preprocessor_.isParsingIfOrElifDirective()) position = stream_.tokens.size();
    inquiry_.refuse(place_prefix(token.getLocation(), sources_) + why, position);
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const UnitOptions& options_;
  const TokenStream& stream_;
  Inquiry& inquiry_;
  llvm::DenseMap<const clang::MacroInfo*, bool> joins_tokens_;
};

}  // namespace

std::string macro_directives(const Inquiry& inquiry) {
  if (!inquiry.has_driver()) return {};
  std::string text;
  for (const char* name : kClangsFeatureTests) {
    text += "#ifdef " + std::string(name) + "\n" + feature_test_definition(name) + "#endif\n";
  }
  for (const auto& [question, answer] : inquiry.answers()) {
    if (question.kind != Question::Kind::macro) continue;
    const std::string& name = question.text;
    if (!answer) {
      text += "#undef " + name + "\n";
    } else if (is_feature_test(name) && !searches_for_files(name)) {
      text += feature_test_definition(name);
    } else if (is_adopted(name, *answer)) {
      text += redefinition(name, " " + *answer);
    } else {
      // Any other expansion is in the driver's own dialect. A macro that expands to itself is merely defined.
      text += fmt::format("#ifndef {0}\n#define {0} {0}\n#endif\n", name);
    }
  }
  return text;
}

void watch_macros(clang::Preprocessor& preprocessor, const UnitOptions& options, const TokenStream& stream,
                  Inquiry& inquiry) {
  if (!inquiry.has_driver()) return;
  preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(preprocessor, options, stream, inquiry));
}

void ask_about_name(const clang::Preprocessor& preprocessor, const clang::Token& token, Inquiry& inquiry) {
  const clang::IdentifierInfo* name = token.isAnnotation() || token.isLiteral() || token.is(clang::tok::raw_identifier)
                                          ? nullptr
                                          : token.getIdentifierInfo();
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  if (name == nullptr || sources.isInSystemHeader(sources.getExpansionLoc(token.getLocation()))) return;
  const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
  if (macro == nullptr || !is_users_macro(*macro, sources)) ask_about_name(name->getName().str(), inquiry);
}

void ask_about_name(const std::string& name, Inquiry& inquiry) {
  if (!needs_no_answer(name)) inquiry.ask(Question::Kind::macro, name);
}

std::vector<Question> questions_for_probe(const Inquiry& inquiry, const DeviceFacts& device) {
  std::vector<Question> about_options;
  std::set<Question> others;
  for (const Question& question : inquiry.open_questions()) {
    if (question.kind == Question::Kind::option) {
      about_options.push_back(question);
    } else {
      others.insert(question);
    }
  }
  // An option in a probe would change the other answers, so options have a probe to themselves.
  if (others.empty()) return about_options;

  const auto add = [&](const std::string& name) {
    const Question question{Question::Kind::macro, name};
    if (!needs_no_answer(name) && !inquiry.answers().contains(question)) others.insert(question);
  };
  std::istringstream common(kCommonNames);
  for (std::string name; common >> name;) add(name);
  llvm::for_each(device.extensions, add);
  llvm::for_each(device.features, add);
  return {others.begin(), others.end()};
}

}  // namespace clvet::compiler
