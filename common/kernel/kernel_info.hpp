// Describes what the helper learns about a program from its source. Each `serialize` is for cereal.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/kernel/struct_layout.hpp"
#include "common/kernel/summary.hpp"

namespace clvet {

enum class AddressSpace : uint8_t { private_, global, constant, local, generic };
enum class ParameterKind : uint8_t { value, pointer, image, sampler, pipe, queue };
enum class ImageType : uint8_t { none, d1, d1_buffer, d1_array, d2, d2_array, d3, other };
enum class ImageAccess : uint8_t { read_only, write_only, read_write };

struct TypeInfo {
  std::string name;   // as the user wrote it
  uint64_t size = 0;  // 0 for void and incomplete types
  uint32_t alignment = 1;
  NumberKind number = NumberKind::other;  // For a vector, this describes its lanes.
  uint32_t lane_size = 0;                 // bytes; 0 unless it is a number or a vector

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, size, alignment, number, lane_size);
  }
};

/// A span is a place in the user's own text. Inside a macro, that is where the macro was used.
struct SourceSpan {
  // Generated sources can be one enormous line, which is of no use in a report.
  static constexpr size_t kLongestQuotedLine = 2000;

  std::string file;  // empty for the program's own source
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t length = 0;
  std::string line_text;
  std::string stated_file;  // by a #line directive, like the next
  uint32_t stated_line = 0;
  std::string instruction;  // This stands in for the line in SPIR-V that has none.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file, line, column, length, line_text, stated_file, stated_line, instruction);
  }
};

/// Says where a pointer lies inside an argument that is passed by value.
struct Embedding {
  uint32_t parameter = 0;
  uint64_t offset = 0;

  friend bool operator==(const Embedding&, const Embedding&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(parameter, offset);
  }
};

struct Parameter {
  std::string name;
  std::string declaration;  // such as "__global const float *in"
  ParameterKind kind = ParameterKind::value;
  AddressSpace space = AddressSpace::private_;  // A pointer points into this space.
  TypeInfo type;                                // For a pointer, this is the type that it points to.
  bool points_to_const = false;
  bool is_restrict = false;
  ImageType image = ImageType::none;
  ImageAccess access = ImageAccess::read_only;  // Only an image or a pipe has this.
  SourceSpan span;
  StructLayout layout;  // It has members only if the type is a struct or a vector of three.
  /// A summary treats each embedded pointer that it follows as one more parameter, after the declared ones.
  std::optional<Embedding> embedding;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, declaration, kind, space, type, points_to_const, is_restrict, image, access, span, layout, embedding);
  }
};

/// A site is one place in the source that touches memory in a way that could be wrong.
struct AccessSite {
  SourceSpan span;
  std::string builtin;  // such as "vload4"; empty for a plain access
  TypeInfo type;        // The accessed value has this type.
  uint64_t width = 0;   // bytes; 0 when it is known only at run time
  uint32_t alignment = 1;
  AddressSpace space = AddressSpace::global;
  bool reads = false;
  bool writes = false;
  bool atomic = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, builtin, type, width, alignment, space, reads, writes, atomic);
  }
};

/// Describes a variable that sites can reach: a local or private array, a program-scope table, or a temporary.
struct Variable {
  std::string name;
  AddressSpace space = AddressSpace::private_;
  uint64_t size = 0;
  TypeInfo element;
  SourceSpan span;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, space, size, element, span);
  }
};

/// Describes a call that all work-items of a group must make, or none, such as a barrier or an async copy.
struct GroupCall {
  SourceSpan span;
  std::string builtin;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, builtin);
  }
};

/// Describes a likely mistake that the source shows by itself, whatever the launch.
struct SourceWarning {
  enum class Kind : uint8_t { diagnostic, non_finite_test };

  Kind kind = Kind::diagnostic;
  SourceSpan span;
  std::string message;
  std::string option;  // the compiler's name for the diagnostic, or the build option that rules out non-finite values
  std::string advice;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, span, message, option, advice);
  }
};

struct KernelInfo {
  std::span<const Parameter> declared_parameters() const {
    const auto is_embedded = [](const Parameter& parameter) { return parameter.embedding.has_value(); };
    return {parameters.begin(), std::ranges::find_if(parameters, is_embedded)};
  }

  std::string name;
  SourceSpan span;
  std::vector<Parameter> parameters;
  std::array<uint64_t, 3> required_group_size{};  // zeros without reqd_work_group_size
  std::vector<uint32_t> sites;                    // The sites of the kernel and of its callees ascend.
  std::vector<GroupCall> group_calls;             // The summary's barriers refer to these.
  bool waits_for_group = false;                   // It has a barrier or another such call, in `group_calls` or not.
  AccessSummary summary;
  std::vector<uint32_t> warnings;  // These index ProgramInfo::warnings, for the kernel and its callees.
  uint64_t own_local_memory = 0;   // The __local variables that it uses take this many bytes.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, span, parameters, required_group_size, sites, group_calls, waits_for_group, summary, warnings,
            own_local_memory);
  }
};

struct ProgramInfo {
  std::vector<AccessSite> sites;
  std::vector<Variable> variables;
  std::vector<KernelInfo> kernels;
  std::vector<SourceWarning> warnings;
  bool is_spirv = false;  // It was read as SPIR-V, as C++ for OpenCL is too.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(sites, variables, kernels, warnings, is_spirv);
  }
};

/// Names the object that an access is checked against.
struct ObjectRef {
  enum class Kind : uint8_t { unknown, parameter, variable };
  Kind kind = Kind::unknown;
  uint32_t index = 0;  // into KernelInfo::parameters or ProgramInfo::variables

  friend bool operator==(ObjectRef, ObjectRef) = default;
};

}  // namespace clvet
