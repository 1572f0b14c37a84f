#include "compiler/opencl_c/frontend/clang_setup.hpp"

#include <llvm/ADT/STLExtras.h>

#include <clang/Basic/Version.h>
#include <fmt/core.h>
#include <algorithm>

#include "compiler/opencl_c/frontend/driver_macros.hpp"
#include "compiler/opencl_c/frontend/virtual_files.hpp"
#include "compiler/opencl_c/frontend/warning_groups.hpp"

namespace clvet::compiler {
namespace {

constexpr std::string_view kOpenclBaseHeader =
#include "opencl_c_base.inc"
    ;

constexpr const char* kDriverHeader = "clvet-driver.h";

// OpenCL C 3.1 has the grammar of 3.0. The built-ins that it adds come to Clang as extensions.
constexpr uint32_t kNewestGrammar = 300;

std::string extension_argument_of_target(const DeviceFacts& target) {
  // The driver header needs these.
  std::string argument = "-cl-ext=-all,+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions";
  for (const std::string& name : llvm::concat<const std::string>(target.extensions, target.features))
    argument += ",+" + name;
  return argument;
}

/// Clang's header defines the macros of many extensions and features for every device, and others for none.
std::string macros_of_target(const DeviceFacts& target, uint32_t language) {
  std::string text;
  const auto keep_only = [&](std::string_view prefix, const std::vector<std::string>& names) {
    const std::string start = fmt::format("#define {}", prefix);
    for (size_t at = 0; (at = kOpenclBaseHeader.find(start, at)) != std::string_view::npos;) {
      at += start.size() - prefix.size();
      text +=
          fmt::format("#undef {}\n", kOpenclBaseHeader.substr(at, kOpenclBaseHeader.find_first_of(" (\n", at) - at));
    }
    for (const std::string& name : names) text += fmt::format("#undef {0}\n#define {0} 1\n", name);
  };
  keep_only("cl_", target.extensions);
  if (language >= 300) keep_only("__opencl_c_", target.features);
  return text;
}

// The driver has the last word on what is valid, so Clang gets everything that cannot change a valid program's meaning.
std::string extension_argument(const DeviceFacts& device) {
  if (device.is_target()) return extension_argument_of_target(device);
  std::string argument = "-cl-ext=+all";
  if (!llvm::is_contained(device.extensions, "cl_khr_fp64") && !llvm::is_contained(device.extensions, "cl_amd_fp64")) {
    argument += ",-cl_khr_fp64,-__opencl_c_fp64";
  }
  if (!llvm::is_contained(device.features, "__opencl_c_generic_address_space")) {
    argument += ",-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
  }
  return argument + ",-__cl_clang_function_pointers,-__cl_clang_bitfields";
}

std::string driver_header(const DeviceFacts& device, uint32_t language, const Inquiry& inquiry) {
  std::string text = "#define __OPENCL_VERSION__ " + std::to_string(device.opencl_version) + "\n";
  text += device.image_support ? "#define __IMAGE_SUPPORT__ 1\n" : "#undef __IMAGE_SUPPORT__\n";
  if (language > kNewestGrammar) {
    text += "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ " + std::to_string(language) + "\n";
    text += "#define CL_VERSION_3_1 310\n";
  }
  // Drivers offer these in every language version; Clang does not.
  text += "#ifndef NULL\n#define NULL ((void*)0)\n#endif\n";
  if (language < 120) {
    text +=
        "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n"
        "int printf(__constant const char* format, ...);\n";
  }
  text += "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n";
  return text + (device.is_target() ? macros_of_target(device, language) : macro_directives(inquiry));
}

}  // namespace

std::vector<std::string> clang_arguments(const UnitOptions& options, const DeviceFacts& device, uint32_t language,
                                         const SearchOrder& order) {
  const uint32_t grammar = std::min(language, kNewestGrammar);
  const bool is_cxx = !options.cxx_standard.empty();
  std::vector<std::string> arguments = {
      "-triple",
      device.address_bits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
      "-cl-std=" + (is_cxx ? options.cxx_standard : fmt::format("CL{}.{}", grammar / 100, grammar / 10 % 10)),
      extension_argument(device),
      "-finclude-default-header",
      "-fdeclare-opencl-builtins",
      "-Wno-everything",
      "-ferror-limit",
      "1000",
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
      std::string(kOptionsFile)};
  // Some members of these groups are errors by default, and only the driver may refuse a program.
  for (const WarningGroup& group : kWarningGroups) {
    arguments.insert(arguments.end(), {fmt::format("-W{}", group.name), fmt::format("-Wno-error={}", group.name)});
  }
  llvm::append_range(arguments, search_arguments(order, options.include_folders));
  llvm::append_range(arguments, options.clang_arguments);
  // C++ is read by way of SPIR-V. The code is marked for optimisation but left as it is, so no mistake is erased.
  if (is_cxx) arguments.insert(arguments.end(), {"-O1", "-disable-llvm-passes", "-debug-info-kind=limited"});
  if (is_cxx && CLANG_VERSION_MAJOR == 15) arguments.emplace_back("-no-opaque-pointers");
  arguments.insert(arguments.end(), {"-x", is_cxx ? "clcpp" : "cl", std::string(kProgramFile)});
  return arguments;
}

void add_compilers_files(UnitFiles& files, const UnitOptions& options, const DeviceFacts& device, uint32_t language,
                         const Inquiry& inquiry) {
  files.add(std::string(kSystemFolder) + "opencl-c-base.h", kOpenclBaseHeader);
  files.add(std::string(kSystemFolder) + kDriverHeader, driver_header(device, language, inquiry));
  files.add(std::string(kOptionsFile), options.directives);
}

}  // namespace clvet::compiler
