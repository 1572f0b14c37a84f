#include "compiler/spirv/serve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "compiler/spirv/summary/summarize.hpp"
#include "compiler/spirv/twin/twin_writer.hpp"

namespace clvet::compiler::spirv {
namespace {

constexpr uintmax_t kLargestSourceFile = 8 << 20;

// A module names its source files itself, and reading a pipe or a device might never end.
SearchedFile search(const std::string& path) {
  SearchedFile file{.path = path};
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return file;
  if (std::filesystem::file_size(path, error) > kLargestSourceFile) return file;
  std::ifstream stream(path, std::ios::binary);
  file.real_path = std::filesystem::canonical(path, error);
  file.contents.assign(std::istreambuf_iterator<char>(stream), {});
  return file;
}

/// Gives the name of something that the kernel imports and one of the modules exports, or nothing.
std::string linked_name(const Module& module, const Kernel& kernel, const std::set<std::string>& exports) {
  for (const FunctionFacts* facts : kernel.functions) {
    for (const Instruction& instruction : facts->function.body) {
      const Function* callee = instruction.op == Code::OpFunctionCall ? module.function(instruction[0]) : nullptr;
      if (callee == nullptr || callee->is_defined()) continue;
      if (exports.contains(module.name_of(callee->id()))) return module.name_of(callee->id());
    }
  }
  return "";
}

void serve_kernel(const HelperRequest& request, const Catalog& catalog, const Kernel& kernel, ProgramBudget& budget,
                  HelperResponse& response) {
  if (request.twin) {
    if (kernel.info.name == request.twin->kernel) response.twin = write_twin(catalog, kernel, *request.twin);
  } else if (request.explained_kernel.empty()) {
    response.program.kernels.push_back(summarize(catalog, kernel, budget));
  } else if (kernel.info.name == request.explained_kernel) {
    response.explanation.summary = summarize(catalog, kernel, budget).summary;
  }
}

HelperResponse serve_modules(const HelperRequest& request, const SourceReader& read_source) {
  std::deque<Module> modules;
  std::set<std::string> exports;
  for (const TranslationUnit& unit : request.units) {
    const Module& module = modules.emplace_back(unit.il, unit.specializations);
    for (const Function& function : module.functions()) {
      if (function.is_defined()) exports.insert(module.name_of(function.id()));
    }
  }
  HelperResponse response{.outcome = HelperResponse::Outcome::done};
  response.program.is_spirv = true;
  ProgramBudget budget;
  for (const Module& module : modules) {
    const Catalog catalog(module, read_source, response.program);
    response.unread_kernels.insert(catalog.unread_kernels().begin(), catalog.unread_kernels().end());
    for (const Kernel& kernel : catalog.kernels()) {
      if (const std::string name = linked_name(module, kernel, exports); !name.empty()) {
        response.unread_kernels[kernel.info.name] = fmt::format("it calls '{}' in another module of SPIR-V", name);
      } else {
        serve_kernel(request, catalog, kernel, budget, response);
      }
    }
  }
  if (request.twin && response.twin.units.empty()) throw CannotRewrite("its kernel could not be read");
  if (request.twin || !request.explained_kernel.empty()) response.program = {};
  return response;
}

}  // namespace

HelperResponse serve(const HelperRequest& request, const SourceReader& read_source) {
  try {
    return serve_modules(request, read_source);
  } catch (const BadModule& fault) {
    return {.failure = fault.what()};
  } catch (const CannotRewrite& obstacle) {
    return {.failure = obstacle.what()};
  }
}

HelperResponse serve(const HelperRequest& request) {
  const std::optional<std::vector<SearchedFile>>& kept = request.units.front().files;
  std::vector<SearchedFile> files = kept.value_or(std::vector<SearchedFile>());
  HelperResponse response = serve(request, [&](const std::string& name) {
    const std::string path = std::filesystem::path(request.units.front().working_directory) / name;
    const auto found = std::ranges::find(files, path, &SearchedFile::path);
    if (found != files.end()) return found->contents;
    return kept ? std::string() : files.emplace_back(search(path)).contents;
  });
  if (request.twin || !request.explained_kernel.empty()) return response;
  response.readings.resize(request.units.size());
  response.readings.front().files = std::move(files);
  return response;
}

}  // namespace clvet::compiler::spirv
