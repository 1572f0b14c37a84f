#include "compiler/opencl_c/frontend/driver_macros.hpp"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include <memory>
#include <sstream>

#include "compiler/opencl_c/frontend/token_recorder.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kCommonNames = R"(
  __OPENCL_VERSION__ __OPENCL_C_VERSION__ __OPENCL_CPP_VERSION__ CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2
  CL_VERSION_2_0 CL_VERSION_2_1 CL_VERSION_2_2 CL_VERSION_3_0 __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __EMBEDDED_PROFILE__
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
)";

// Drivers keep to reserved names and their own prefixes, except that some make each built-in function a macro.
bool driver_might_define(llvm::StringRef name) {
  static const llvm::Regex include_guard("_(H|HPP|CL|CLH|INCLUDED)_*$");
  static const llvm::Regex plausible(
      "^(_|cl_|cles_|CL_|CLK_|FP_|M_|(FLT|DBL|HALF)_|POCL_|LLVM_|CLANG_|[a-z][a-z0-9_]*$)");
  return !include_guard.match(name) && plausible.match(name);
}

class ConditionalWatcher : public clang::PPCallbacks {
 public:
  ConditionalWatcher(clang::Preprocessor& preprocessor, std::set<std::string>& names)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), names_(names) {}

  void If(clang::SourceLocation directive, clang::SourceRange, ConditionValueKind) override { scan(directive); }
  void Elif(clang::SourceLocation directive, clang::SourceRange, ConditionValueKind value,
            clang::SourceLocation) override {
    if (value != CVK_NotEvaluated) scan(directive);
  }
  void Ifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    note_test(name);
  }
  void Ifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    note_test(name);
  }
  // Covers the names that token pasting makes.
  void Defined(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange) override {
    note_test(name);
  }

 private:
  bool is_users(clang::SourceLocation location) const {
    return !sources_.isInSystemHeader(sources_.getExpansionLoc(location));
  }

  void note_test(const clang::Token& name) {
    if (is_users(name.getLocation())) note(name.getIdentifierInfo()->getName(), nullptr);
  }

  void scan(clang::SourceLocation directive) {
    if (!is_users(directive)) return;
    const auto [file, offset] = sources_.getDecomposedLoc(directive);
    const llvm::StringRef text = sources_.getBufferData(file);
    clang::Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                       text.begin() + offset, text.end());
    lexer.setParsingPreprocessorDirective(true);
    std::set<const clang::MacroInfo*> followed;
    clang::Token word;
    lexer.LexFromRawLexer(word);  // the directive's own name
    for (lexer.LexFromRawLexer(word); !word.isOneOf(clang::tok::eod, clang::tok::eof); lexer.LexFromRawLexer(word)) {
      if (word.is(clang::tok::raw_identifier)) note(word.getRawIdentifier(), &followed);
    }
  }

  /// With `followed`, the value matters too, and so do the names that it is made of.
  void note(llvm::StringRef name, std::set<const clang::MacroInfo*>* followed) {
    if (name == "defined" || name == "true" || name == "false" || name == "__VA_ARGS__") return;
    const clang::MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    if (!macro || !is_users_macro(*macro, sources_)) {
      if (macro ? !macro->isBuiltinMacro() : driver_might_define(name)) names_.insert(name.str());
      return;
    }
    if (!followed || !followed->insert(macro).second) return;
    for (const clang::Token& part : macro->tokens()) {
      const clang::IdentifierInfo* identifier = part.getIdentifierInfo();
      if (identifier && macro->getParameterNum(identifier) < 0) note(identifier->getName(), followed);
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::set<std::string>& names_;
};

}  // namespace

void watch_conditionals(clang::Preprocessor& preprocessor, std::set<std::string>& names) {
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(preprocessor, names));
}

std::vector<std::string> names_to_probe(const std::set<std::string>& wanted, const std::vector<MacroAnswer>& answers,
                                        const DeviceFacts& device) {
  std::set<std::string> names = wanted;
  const auto drop_answered = [&] {
    for (const MacroAnswer& answer : answers) names.erase(answer.name);
  };
  drop_answered();
  if (names.empty()) return {};
  std::istringstream common(kCommonNames);
  for (std::string name; common >> name;) names.insert(name);
  names.insert(device.extensions.begin(), device.extensions.end());
  names.insert(device.features.begin(), device.features.end());
  drop_answered();
  return {names.begin(), names.end()};
}

std::string directives_for(const std::vector<MacroAnswer>& answers) {
  static const llvm::Regex integer("^[ (]*-?(0[xX][0-9a-fA-F]+|[0-9]+)[uUlL]*[ )]*$");
  std::string text;
  for (const MacroAnswer& answer : answers) {
    if (!answer.defined) {
      text += "#undef " + answer.name + "\n";
    } else if (integer.match(answer.expansion)) {
      text += "#undef " + answer.name + "\n#define " + answer.name + " " + answer.expansion + "\n";
    } else {
      // Any other expansion is in the driver's own dialect. A macro that expands to itself is merely defined.
      text += "#ifndef " + answer.name + "\n#define " + answer.name + " " + answer.name + "\n#endif\n";
    }
  }
  return text;
}

}  // namespace clvet::compiler
