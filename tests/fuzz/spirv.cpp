// Reads any bytes as a module of SPIR-V, and writes the twin of its first kernel. scripts/fuzz-spirv builds this.
#include <cstdlib>

#include "compiler/spirv/serve.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace clvet;
  const auto no_source = [](const std::string&) { return std::string("int line;\n"); };
  HelperRequest request{.units = {{.il = std::string(data, size), .specializations = {{0, "1234"}}}}};
  HelperResponse response = compiler::spirv::serve(request, no_source);
  if (!response.program.kernels.empty()) {
    const KernelInfo& kernel = response.program.kernels.front();
    request.twin = {.kernel = kernel.name, .checked_sites = kernel.sites};
    response = compiler::spirv::serve(request, no_source);
  }
  if (response.failure.empty() != (response.outcome == HelperResponse::Outcome::done)) std::abort();
  return 0;
}
