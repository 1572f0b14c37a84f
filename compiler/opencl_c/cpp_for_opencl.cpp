#include "compiler/opencl_c/cpp_for_opencl.hpp"

#ifdef CLVET_HAS_SPIRV_TRANSLATOR

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

#include <sstream>

#include "compiler/opencl_c/frontend/virtual_files.hpp"
#include "compiler/spirv/serve.hpp"

namespace clvet::compiler {
namespace {

void show_file_name(SourceSpan& span) { span.file = shown_file_name(span.file); }

void show_file_names(HelperResponse& response) {
  for (AccessSite& site : response.program.sites) show_file_name(site.span);
  for (Variable& variable : response.program.variables) show_file_name(variable.span);
  for (TwinSlot& slot : response.twin.slots) show_file_name(slot.span);
  for (KernelInfo& kernel : response.program.kernels) {
    for (Parameter& parameter : kernel.parameters) show_file_name(parameter.span);
    for (GroupCall& call : kernel.group_calls) show_file_name(call.span);
  }
}

}  // namespace

HelperResponse serve_as_spirv(HelperRequest request, const ParsedProgram& units) {
  if (units.size() != 1) return {.failure = "it is linked from several units of C++ for OpenCL"};
  // Every driver that takes SPIR-V takes this version.
  SPIRV::TranslatorOpts options(SPIRV::VersionNumber::SPIRV_1_2);
  options.setGenKernelArgNameMDEnabled(true);
  std::ostringstream module;
  std::string error;
  if (!llvm::writeSpirv(units.front()->code(), options, module, error)) {
    return {.failure = "its C++ for OpenCL could not be translated to SPIR-V: " + error};
  }
  request.units.front().il = std::move(module).str();
  clang::FileManager& files = units.front()->context().getSourceManager().getFileManager();
  HelperResponse response = spirv::serve(request, [&](const std::string& path) {
    const auto buffer = files.getBufferForFile(path);
    return buffer ? (*buffer)->getBuffer().str() : std::string();
  });
  show_file_names(response);
  return response;
}

}  // namespace clvet::compiler

#else

namespace clvet::compiler {

HelperResponse serve_as_spirv(HelperRequest, const ParsedProgram&) {
  return {.failure = "it is written in C++ for OpenCL, and clvet was built without LLVM's translator to SPIR-V"};
}

}  // namespace clvet::compiler

#endif
