#include <bit>
#include <cmath>
#include <cstring>

#include "checks/arguments/kernel_arg_mismatch/mismatch.hpp"

namespace clvet::checks::kernel_arg_mismatch::values {
namespace {

/// Such integers are denormals or NaNs with odd payloads when they are read as floating point.
bool is_plainly_integer(int64_t value) { return value != 0 && value > -(1 << 20) && value < (1 << 23); }

/// Tells whether a person would write this number. The bits of an arbitrary integer spell such a number a few times in
/// 100,000.
template <class Float, class Integer>
bool is_plainly_float(Float value, Integer bits) {
  const Float magnitude = std::abs(value);
  if (!(magnitude >= Float{0.001} && magnitude <= Float{1e7})) [[likely]]
    return false;
  if (std::has_single_bit(static_cast<std::make_unsigned_t<Integer>>(bits))) return false;
  if (magnitude <= Float{65536} && magnitude == std::floor(magnitude)) return true;
  const double scale = std::pow(10.0, 2 - std::floor(std::log10(magnitude)));
  return static_cast<Float>(std::round(magnitude * scale) / scale) == magnitude;
}

/// Tells whether the source takes the parameter's bits for another type on purpose, as in as_float(bits).
bool is_reinterpreted(const Kernel& kernel, cl_uint index) {
  const std::string operand = fmt::format("({})", kernel.parameter(index)->name);
  for (const ProgramBuild& build : kernel.program().builds) {
    if (!build.sources) continue;
    for (const TranslationUnit& unit : build.sources->units) {
      for (const char* type : {"int", "uint", "long", "ulong", "float", "double"}) {
        if (unit.source.find(fmt::format("as_{}{}", type, operand)) != std::string::npos) return true;
      }
    }
  }
  return false;
}

template <class Float, class Integer>
[[gnu::cold, gnu::noinline]] void report_bits(const call::SetKernelArg& call, const Kernel& kernel,
                                              const TypeInfo& type, Integer integer, Float real, Findings& out) {
  if (is_reinterpreted(kernel, call.arg_index)) return;
  const char* float_name = sizeof real == 4 ? "float" : "double";
  if (type.number == NumberKind::floating) {
    report_mismatch(kernel, call.arg_index,
                    fmt::format("is a {}, but seems to be given the int {}", float_name, integer), out)
        .as(Severity::warning)
        .detail("the kernel will see {}", real)
        .advise("nothing is converted: put the value in a cl_{} variable and pass that", float_name);
  } else {
    report_mismatch(kernel, call.arg_index,
                    fmt::format("is an integer ({}), but seems to be given the {} {}", type.name, float_name, real),
                    out)
        .as(Severity::warning)
        .detail("the kernel will see {}", integer)
        .advise("nothing is converted: put the value in an integer variable and pass that");
  }
}

template <class Float, class Integer>
void check_bits(const call::SetKernelArg& call, const Kernel& kernel, const TypeInfo& type, Findings& out) {
  Integer integer = 0;
  std::memcpy(&integer, call.arg_value, sizeof integer);
  const auto real = std::bit_cast<Float>(integer);
  const bool takes_float = type.number == NumberKind::floating;
  if (!(takes_float ? is_plainly_integer(integer) : is_plainly_float(real, integer))) return;
  report_bits(call, kernel, type, integer, real, out);
}

[[gnu::noinline]] void check_for_handle(const call::SetKernelArg& call, const Kernel& kernel, const State& state,
                                        Findings& out) {
  const void* value = nullptr;
  std::memcpy(&value, call.arg_value, sizeof value);
  const Memory* memory = state.find<Memory>(value);
  if (memory == nullptr) return;
  report_mismatch(kernel, call.arg_index, "takes a value, but is given the handle of " + memory->describe(), out)
      .about(*memory)
      .advise("check the order of the arguments, or declare the parameter as a __global pointer");
}

[[gnu::flatten]] void on_set(const ArgumentValue& value, const State& state, Findings& out) {
  const auto& [kernel, call] = value;
  if (call.arg_value == nullptr || (call.arg_size != 4 && call.arg_size != 8)) return;
  const Parameter* parameter = kernel.parameter(call.arg_index);
  if (parameter == nullptr || parameter->kind != ParameterKind::value || parameter->type.size != call.arg_size) return;
  const TypeInfo& type = parameter->type;
  if (type.number != NumberKind::other && type.size == sizeof(cl_mem)) check_for_handle(call, kernel, state, out);
  if (type.lane_size != type.size || type.number == NumberKind::other) return;
  if (type.size == 4) check_bits<float, int32_t>(call, kernel, type, out);
  if (type.size == 8) check_bits<double, int64_t>(call, kernel, type, out);
}

}  // namespace

void listen(Listener& listener) { listener.on_every(on_set); }

}  // namespace clvet::checks::kernel_arg_mismatch::values
