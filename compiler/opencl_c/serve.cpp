#include "compiler/opencl_c/serve.hpp"

#include "compiler/opencl_c/catalog/catalog.hpp"
#include "compiler/opencl_c/cpp_for_opencl.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"
#include "compiler/opencl_c/rewrite/twin_writer.hpp"
#include "compiler/opencl_c/summary/summarize.hpp"

namespace clvet::compiler {
namespace {

std::map<std::string, std::string> find_unread_kernels(const ParsedProgram& units) {
  UnreadFunctions unread;
  for (const auto& unit : units) unread.insert(unit->unread_functions().begin(), unit->unread_functions().end());
  if (unread.empty()) return {};
  std::map<std::string, std::string> kernels;
  const Catalog catalog(units);
  for (const clang::FunctionDecl* kernel : catalog.kernels()) {
    for (const clang::FunctionDecl* function : catalog.reachable_from(kernel)) {
      const auto found = unread.find(function);
      if (found != unread.end()) kernels.try_emplace(kernel->getNameAsString(), found->second);
    }
  }
  return kernels;
}

}  // namespace

HelperResponse serve(const HelperRequest& request) {
  HelperResponse response;
  ParsedProgram units;
  bool has_open_questions = false;
  for (size_t index = 0; index < request.units.size(); ++index) {
    const ParsedUnit& unit = *units.emplace_back(ParsedUnit::parse(request, index));
    UnitReading reading = unit.reading();
    if (!reading.open_questions.empty()) has_open_questions = true;
    if (!request.twin && request.explained_kernel.empty()) response.readings.push_back(std::move(reading));
    if (response.failure.empty()) response.failure = unit.failure();
  }

  // A failure may only mean that a guess was wrong.
  if (has_open_questions) {
    return {.outcome = HelperResponse::Outcome::needs_answers, .readings = std::move(response.readings)};
  }
  if (!response.failure.empty()) return response;

  if (std::ranges::any_of(units, &ParsedUnit::code)) {
    HelperResponse served = serve_as_spirv(request, units);
    served.readings = std::move(response.readings);
    return served;
  }

  response.unread_kernels = find_unread_kernels(units);
  if (request.twin && response.unread_kernels.contains(request.twin->kernel)) {
    return {.failure = response.unread_kernels.at(request.twin->kernel)};
  }
  try {
    if (request.twin) {
      response.twin = write_twin(units, *request.twin);
    } else if (!request.explained_kernel.empty()) {
      response.explanation = explain(units, request.explained_kernel);
    } else {
      response.program = summarize(units);
      std::erase_if(response.program.kernels,
                    [&](const KernelInfo& kernel) { return response.unread_kernels.contains(kernel.name); });
    }
    response.outcome = HelperResponse::Outcome::done;
  } catch (const CannotRewrite& obstacle) {
    response.failure = obstacle.what();
  }
  return response;
}

}  // namespace clvet::compiler
