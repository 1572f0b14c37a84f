// clvet-compiler serves one request from stdin. Given a file, it prints what it makes of that instead.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <span>
#include <sstream>

#include "compiler/opencl_c/serve.hpp"
#include "compiler/spirv/serve.hpp"

namespace {

using namespace clvet;

constexpr const char* kUsage = R"(usage: clvet-compiler FILE.cl|FILE.spv [--twin=KERNEL [--deep]] [BUILD OPTIONS]
Lists a program's kernels and access sites, or prints the twin of one kernel with every site checked.
With no arguments, serves a request from clvet.
)";

std::string read_all(std::istream& stream) {
  std::ostringstream text;
  text << stream.rdbuf();
  return std::move(text).str();
}

HelperResponse serve(const HelperRequest& request) {
  const size_t modules =
      std::ranges::count_if(request.units, [](const TranslationUnit& unit) { return !unit.il.empty(); });
  if (modules == 0) return compiler::serve(request);
  if (modules != request.units.size()) return {.failure = "it is linked from both source and SPIR-V"};
  return compiler::spirv::serve(request);
}

int serve_layer() {
  const std::optional<HelperRequest> request = decode_request(read_all(std::cin));
  if (!request) {
    std::cerr << "clvet-compiler: the request is damaged, or from another version of clvet\n" << kUsage;
    return 2;
  }
  std::cout << encode(serve(*request)) << std::flush;
  return std::cout ? 0 : 1;
}

// There is no driver to probe, so whatever Clang predefines stands.
HelperResponse serve_without_driver(HelperRequest request) {
  request.device = {.opencl_version = 300, .extensions = {"cl_khr_fp64"}};
  request.may_probe = false;
  return serve(request);
}

void print_program(const ProgramInfo& program) {
  for (const SourceWarning& warning : program.warnings) {
    const SourceSpan& span = warning.span;
    fmt::print("warning at {}:{}:{}: {}\n", span.file, span.line, span.column, warning.message);
  }
  for (const KernelInfo& kernel : program.kernels) {
    fmt::print("kernel {}\n", kernel.name);
    for (const Parameter& parameter : kernel.parameters) fmt::print("  parameter {}\n", parameter.declaration);
    for (const uint32_t number : kernel.sites) {
      const AccessSite& site = program.sites[number];
      const SourceSpan& span = site.span;
      const std::string text = span.line_text.empty() ? "" : span.line_text.substr(span.column - 1, span.length);
      fmt::print("  site {} at {}:{}:{}: {}{} {} bytes: {}\n", number, span.file, span.line, span.column,
                 site.reads ? "r" : "", site.writes ? "w" : "", site.width, text);
    }
    if (!kernel.summary.failure.empty()) fmt::print("  no summary: {}\n", kernel.summary.failure);
  }
}

int serve_user(const std::vector<std::string>& arguments) {
  std::ifstream file(arguments[0], std::ios::binary);
  if (!file) {
    std::cerr << "clvet-compiler: cannot read '" << arguments[0] << "'\n" << kUsage;
    return 2;
  }
  TranslationUnit unit{.source = read_all(file), .working_directory = std::filesystem::current_path()};
  if (arguments[0].ends_with(".spv")) std::swap(unit.il, unit.source);
  TwinRequest twin;
  for (const std::string& argument : std::span(arguments).subspan(1)) {
    if (argument.starts_with("--twin=")) {
      twin.kernel = argument.substr(argument.find('=') + 1);
    } else if (argument == "--deep") {
      twin.deep = {.races = true,
                   .uninitialized = true,
                   .barriers = true,
                   .async_copies = true,
                   .division = true,
                   .overflow = true,
                   .index_range = true,
                   .inner_bounds = true,
                   .unset_variables = true};
    } else {
      unit.options += argument + " ";
    }
  }
  HelperResponse response = serve_without_driver({.units = {unit}});
  if (response.outcome == HelperResponse::Outcome::done && !twin.kernel.empty()) {
    twin.checked_sites.resize(response.program.sites.size());
    std::iota(twin.checked_sites.begin(), twin.checked_sites.end(), 0);
    response = serve_without_driver({.units = {unit}, .twin = twin});
  }
  if (response.outcome != HelperResponse::Outcome::done) {
    std::cerr << "clvet-compiler: " << response.failure << "\n";
    return 1;
  }
  for (const auto& [kernel, reason] : response.unread_kernels) {
    std::cerr << "clvet-compiler: kernel " << kernel << ": " << reason << "\n";
  }
  print_program(response.program);
  for (const std::string& text : response.twin.units) std::cout << text;
  return response.unread_kernels.empty() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return argc == 1 ? serve_layer() : serve_user({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "clvet-compiler: " << error.what() << "\n";
    return 1;
  }
}
