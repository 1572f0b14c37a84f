// All options are in one table. `clvet run` turns flags into variables, and the layer reads the variables.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/log_format.hpp"
#include "common/formats/record.hpp"

namespace clvet {

/// This holds the run's id, which descendants inherit.
inline constexpr const char* kRunVariable = "CLVET_RUN";
/// This is set when a parent judges the run from its log, so the layer leaves exit statuses alone.
inline constexpr const char* kSupervisedVariable = "CLVET_SUPERVISED";
/// This names the region that a process starts in. A test runner puts the current test here.
inline constexpr const char* kRegionVariable = "CLVET_REGION";
/// `clvet diff` sets this to "first" or "second" in the two runs that it makes of one program.
inline constexpr const char* kChoicesVariable = "CLVET_CHOICES";

/// Each level includes those before it.
enum class FailOn : uint8_t { error, warning, unchecked };
enum class OnError : uint8_t { proceed, abort, trap };  // `proceed` is spelled "continue" outside the code
enum class BadAccess : uint8_t { skip, perform };
enum class ColorChoice : uint8_t { automatic, always, never };
/// Says who settles what the specification leaves open, such as the contents of unwritten memory.
enum class Choices : uint8_t { by_driver, first, second };

/// A run exits with this when a finding fails it, unless --error-exitcode says otherwise.
inline constexpr int kFindingsStatus = 66;

struct LaunchName {
  std::string kernel;
  uint64_t number = 0;  // from 1

  friend bool operator==(const LaunchName&, const LaunchName&) = default;
};

struct Settings {
  Mode mode = Mode::standard;
  std::string log;  // a pattern for expand_log_path; empty for the default log
  std::optional<int> error_exitcode;
  FailOn fail_on = FailOn::error;
  OnError on_error = OnError::proceed;
  std::vector<std::string> enable;  // ids in the catalog, globs expanded
  std::vector<std::string> disable;
  std::vector<std::string> kernels;  // globs; those that start with '-' exclude
  bool proofs = true;
  bool prepared_launches = true;
  BadAccess bad_access = BadAccess::skip;
  std::optional<double> hang_after;  // seconds
  std::string target;                // a profile's path, or "minimum"
  std::string suppress;
  std::string results;  // a folder, like the next
  std::string capture;
  std::vector<LaunchName> captured_launches;
  bool trace = false;
  bool quiet = false;
  bool notes = false;  // print notes too
  ColorChoice color = ColorChoice::automatic;

  std::string run;  // empty in the first process of a run
  bool supervised = false;
  std::string region;
  Choices choices = Choices::by_driver;

  /// Tells whether `kernels` selects this kernel.
  bool checks_kernel(const std::string& name) const;
  /// Tells whether text written to this descriptor gets colour.
  bool colors(int descriptor) const;
};

struct Option {
  std::string_view flag;
  const char* variable;
  std::string_view value;  // as help shows it; empty for a switch
  std::string_view help;
  /// Stores the value, or says what is wrong with it.
  std::optional<std::string> (*apply)(std::string_view value, Settings& settings);
};

std::span<const Option> all_options();

/// Reads the environment. A bad variable adds a complaint and leaves its default in place.
Settings read_settings(std::vector<std::string>& complaints);

/// Tells whether a process or run with this summary counts as failed.
bool fails(const SummaryRecord& summary, FailOn level);

/// Turns an id as people type it ("Map_Leak") into the catalog's spelling.
std::string normal_check_id(std::string_view typed);
std::vector<std::string> checks_matching(const std::string& glob);
/// Returns the complaint about an id that matches no check, with a suggestion.
std::string unknown_check(std::string_view id);

}  // namespace clvet
