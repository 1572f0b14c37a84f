// Compiles OpenCL C to SPIR-V with the tools that CMake found.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "common/base/files.hpp"
#include "compiler/spirv/serve.hpp"

namespace clvet::proof {

inline bool has_spirv_tools() {
  return std::filesystem::exists(CLVET_CLANG) && std::filesystem::exists(CLVET_LLVM_SPIRV);
}

/// Gives nothing where the translator cannot express what the optimiser has made.
inline std::optional<std::string> compile_to_spirv(const std::string& source, const std::string& options) {
  const std::string path = fmt::format("{}clvet-module-{}", testing::TempDir(), getpid());
  std::ofstream(path + ".cl") << source;
  const std::string command =
      fmt::format("{0} --target=spir64 -cl-std=CL2.0 -w {2} -c -emit-llvm {3}.cl -o - | {1} -o {3}.spv 2>/dev/null",
                  CLVET_CLANG, CLVET_LLVM_SPIRV, options, path);
  std::optional<std::string> module;
  // NOLINTNEXTLINE(bugprone-command-processor): the shell joins the two tools with a pipe
  if (std::system(command.c_str()) == 0) module = read_whole_file(path + ".spv");
  std::filesystem::remove(path + ".cl");
  std::filesystem::remove(path + ".spv");
  return module;
}

inline HelperResponse read_module(const std::string& module, std::optional<TwinRequest> twin = {}) {
  return compiler::spirv::serve({.units = {{.il = module}}, .twin = std::move(twin)},
                                [](const std::string&) { return std::string(); });
}

}  // namespace clvet::proof
