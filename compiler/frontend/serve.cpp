#include "compiler/frontend/serve.hpp"

#include "compiler/catalog/catalog.hpp"
#include "compiler/frontend/driver_macros.hpp"
#include "compiler/frontend/parsed_unit.hpp"
#include "compiler/rewrite/source_text.hpp"
#include "compiler/rewrite/twin_writer.hpp"
#include "compiler/summary/summarize.hpp"

namespace clvet::compiler {
namespace {

ProgramInfo analyse(const Catalog& catalog) {
  ProgramInfo program = catalog.program();
  for (size_t kernel = 0; kernel < program.kernels.size(); ++kernel) {
    program.kernels[kernel].summary = summarize(catalog, kernel);
  }
  return program;
}

TwinSource make_twin(const Catalog& catalog, const std::vector<std::unique_ptr<ParsedUnit>>& units,
                     const TwinRequest& request) {
  std::vector<UnitToRewrite> inputs;
  inputs.reserve(units.size());
  for (const auto& unit : units) inputs.push_back({unit->context(), unit->tokens()});
  return write_twin(catalog, inputs, request);
}

}  // namespace

HelperResponse serve(const HelperRequest& request) {
  HelperResponse response;
  std::vector<std::unique_ptr<ParsedUnit>> units;
  std::set<std::string> tested_macros;
  for (const TranslationUnit& source : request.units) {
    const ParsedUnit& unit = *units.emplace_back(ParsedUnit::parse(source, request));
    tested_macros.insert(unit.tested_macros().begin(), unit.tested_macros().end());
    if (!request.twin) llvm::append_range(response.included_files, unit.included_files());
    if (response.failure.empty() && !unit.error().empty()) response.failure = "Clang cannot parse it: " + unit.error();
  }

  // An error may only mean that a conditional went the wrong way.
  const std::vector<std::string> names = names_to_probe(tested_macros, request.macros, request.device);
  if (request.may_probe && !names.empty()) {
    return {.outcome = HelperResponse::Outcome::needs_macros, .probe_source = make_probe_source(names)};
  }
  if (!response.failure.empty()) return response;

  std::vector<clang::ASTContext*> contexts;
  contexts.reserve(units.size());
  for (const auto& unit : units) contexts.push_back(&unit->context());
  const Catalog catalog(contexts);
  try {
    if (request.twin) {
      response.twin = make_twin(catalog, units, *request.twin);
    } else {
      response.program = analyse(catalog);
    }
    response.outcome = HelperResponse::Outcome::done;
  } catch (const CannotRewrite& obstacle) {
    response.failure = obstacle.what();
  }
  return response;
}

}  // namespace clvet::compiler
