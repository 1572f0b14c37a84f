#include "compiler/opencl_c/serve.hpp"

#include <llvm/ADT/STLExtras.h>

#include "compiler/opencl_c/frontend/driver_macros.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"
#include "compiler/opencl_c/rewrite/twin_writer.hpp"
#include "compiler/opencl_c/summary/summarize.hpp"

namespace clvet::compiler {

HelperResponse serve(const HelperRequest& request) {
  HelperResponse response;
  ParsedProgram units;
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

  try {
    if (request.twin) {
      response.twin = write_twin(units, *request.twin);
    } else {
      response.program = summarize(units);
    }
    response.outcome = HelperResponse::Outcome::done;
  } catch (const CannotRewrite& obstacle) {
    response.failure = obstacle.what();
  }
  return response;
}

}  // namespace clvet::compiler
