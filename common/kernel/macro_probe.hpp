// A probe is a kernel that asks a driver's compiler what it predefines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

/// Says whether the driver's compiler predefines a name, and as what.
struct MacroAnswer {
  std::string name;
  bool defined = false;
  std::string expansion;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, defined, expansion);
  }
};

// A probe is built with probe_options() and run as one work-item. Its one argument is a buffer of kProbeOutputSize
// bytes, which parse_probe_output() reads.
inline constexpr const char* kProbeKernelName = "clvet_probe";
inline constexpr size_t kProbeOutputSize = 65536;

/// Gives those of a program's options that change what the driver predefines, and "-w".
std::string probe_options(std::string_view program_options);
std::string make_probe_source(const std::vector<std::string>& names);
std::optional<std::vector<MacroAnswer>> parse_probe_output(std::string_view output);

}  // namespace clvet
