#include "compiler/opencl_c/frontend/parsed_unit.hpp"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>

#include "compiler/opencl_c/frontend/build_options.hpp"
#include "compiler/opencl_c/frontend/driver_macros.hpp"
#include "compiler/opencl_c/frontend/token_recorder.hpp"
#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {
namespace {

constexpr std::string_view kOpenclBaseHeader =
#include "opencl_c_base.inc"
    ;

constexpr const char* kDriverHeader = "clvet-driver.h";

class FirstError : public clang::DiagnosticConsumer {
 public:
  explicit FirstError(std::string& error) : error_(error) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || !error_.empty()) return;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const clang::SourceLocation location = sources.getFileLoc(diagnostic.getLocation());
      const std::string file = shown_file_name(sources.getBufferName(location));
      error_ = (file.empty() ? "line " : file + ":") + std::to_string(sources.getSpellingLineNumber(location)) + ": ";
    }
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    error_ += message.str();
  }

 private:
  std::string& error_;
};

// The driver has the last word on what is valid, so Clang gets everything that cannot change a valid program's meaning.
std::string extension_argument(const DeviceFacts& device) {
  std::string argument = "-cl-ext=+all";
  if (!llvm::is_contained(device.extensions, "cl_khr_fp64") && !llvm::is_contained(device.extensions, "cl_amd_fp64")) {
    argument += ",-cl_khr_fp64,-__opencl_c_fp64";
  }
  if (!llvm::is_contained(device.features, "__opencl_c_generic_address_space")) {
    argument += ",-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
  }
  return argument + ",-__cl_clang_function_pointers,-__cl_clang_bitfields";
}

std::vector<std::string> clang_arguments(const BuildOptions& options, const DeviceFacts& device,
                                         const std::string& language) {
  std::vector<std::string> arguments = {"-triple",
                                        device.address_bits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
                                        "-cl-std=" + language,
                                        extension_argument(device),
                                        "-finclude-default-header",
                                        "-fdeclare-opencl-builtins",
                                        "-Wno-everything",
                                        "-ferror-limit",
                                        "1",
                                        "-fno-spell-checking",
                                        "-fbracket-depth",
                                        "2048",
                                        "-nostdsysteminc",
                                        "-nobuiltininc",
                                        "-internal-isystem",
                                        std::string(kSystemFolder),
                                        "-include",
                                        kDriverHeader,
                                        "-include",
                                        std::string(kOptionsFile),
                                        "-I" + std::string(kProgramFolder)};
  llvm::append_range(arguments, options.clang_arguments);
  llvm::append_range(arguments, std::vector<std::string>{"-I.", "-x", "cl", std::string(kProgramFile)});
  return arguments;
}

std::string driver_header(const HelperRequest& request) {
  std::string text = "#define __OPENCL_VERSION__ " + std::to_string(request.device.opencl_version) + "\n";
  text += request.device.image_support ? "#define __IMAGE_SUPPORT__ 1\n" : "#undef __IMAGE_SUPPORT__\n";
  // Drivers offer these in every language version; Clang does not.
  text += "#ifndef NULL\n#define NULL ((void*)0)\n#endif\n";
  text +=
      "#if __OPENCL_C_VERSION__ < 120\n"
      "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n"
      "int printf(__constant const char* format, ...);\n"
      "#endif\n";
  text += "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n";
  return text + directives_for(request.macros);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(const TranslationUnit& unit,
                                                                 const BuildOptions& options,
                                                                 const HelperRequest& request) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](std::string_view folder, std::string_view name, std::string_view text) {
    const std::string path = std::string(folder).append(name);
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  };
  add(kSystemFolder, "opencl-c-base.h", kOpenclBaseHeader);
  add(kSystemFolder, kDriverHeader, driver_header(request));
  add(kProgramFile, "", unit.source);
  add(kOptionsFile, "", options.directives);
  for (const EmbeddedHeader& header : unit.headers) add(kProgramFolder, header.name, header.source);
  for (const IncludedFile& file : request.files) add(file.path, "", file.contents);

  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem().release());
  files->pushOverlay(memory);
  if (!request.working_directory.empty()) {
    static_cast<void>(files->setCurrentWorkingDirectory(request.working_directory));
    static_cast<void>(
        memory->setCurrentWorkingDirectory(request.working_directory));  // the folder may be gone from the disk
  }
  return files;
}

std::vector<std::string> languages_to_try(const BuildOptions& options) {
  if (!options.language.empty()) return {options.language};
  // The specification says 1.2, but some drivers default to their newest.
  return {"CL1.2", "CL3.0", "CL2.0"};
}

}  // namespace

std::unique_ptr<ParsedUnit> ParsedUnit::parse(const TranslationUnit& unit, const HelperRequest& request) {
  std::unique_ptr<ParsedUnit> first;
  for (const std::string& language : languages_to_try(parse_build_options(unit.options))) {
    auto parsed = std::make_unique<ParsedUnit>(unit, request, language);
    if (parsed->error().empty()) return parsed;
    if (!first) first = std::move(parsed);
  }
  return first;
}

ParsedUnit::ParsedUnit(const TranslationUnit& unit, const HelperRequest& request, const std::string& language)
    : compiler_(std::make_unique<clang::CompilerInstance>()) {
  const BuildOptions options = parse_build_options(unit.options);
  const std::vector<std::string> arguments = clang_arguments(options, request.device, language);
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());

  const auto files = make_file_system(unit, options, request);
  const auto create_diagnostics = [&] {
#if CLANG_VERSION_MAJOR >= 20
    compiler_->createDiagnostics(*files, new FirstError(error_));
#else
    compiler_->createDiagnostics(new FirstError(error_));
#endif
  };
  create_diagnostics();
  if (!clang::CompilerInvocation::CreateFromArgs(compiler_->getInvocation(), argv, compiler_->getDiagnostics())) return;
  create_diagnostics();  // The diagnostics are made again, now that the warning options are known.
  compiler_->createFileManager(files);

  auto action = std::make_unique<clang::SyntaxOnlyAction>();
  if (!compiler_->createTarget() || !action->BeginSourceFile(*compiler_, compiler_->getFrontendOpts().Inputs[0])) {
    if (error_.empty()) error_ = "Clang could not be set up";
    return;
  }
  action_ = std::move(action);
  record_tokens(compiler_->getPreprocessor(), tokens_);
  watch_conditionals(compiler_->getPreprocessor(), tested_macros_);
  if (llvm::Error failure = action_->Execute()) error_ = llvm::toString(std::move(failure));
}

ParsedUnit::~ParsedUnit() {
  if (action_) action_->EndSourceFile();
}

clang::ASTContext& ParsedUnit::context() const { return compiler_->getASTContext(); }

std::vector<IncludedFile> ParsedUnit::included_files() const {
  if (!action_) return {};
  const clang::SourceManager& sources = compiler_->getSourceManager();
  std::vector<IncludedFile> files;
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
    const auto text = file->second->getBufferDataIfLoaded();
    llvm::SmallString<256> path(file->second->Filename);
    static_cast<void>(compiler_->getFileManager().getVirtualFileSystem().makeAbsolute(path));
    if (!text || std::string_view(path.str()).starts_with(kVirtualRoot)) continue;
    files.push_back({path.str().str(), text->str()});
  }
  std::ranges::sort(files, {}, &IncludedFile::path);
  return files;
}

}  // namespace clvet::compiler
