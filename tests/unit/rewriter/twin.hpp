// Takes a kernel from its source to its twin, without a driver.
#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "compiler/opencl_c/serve.hpp"

namespace clvet::compiler {

inline HelperResponse serve_source(const std::string& source, std::optional<TwinRequest> twin = std::nullopt) {
  return serve(
      {.units = {{.source = source}}, .device = {.opencl_version = 120}, .may_probe = false, .twin = std::move(twin)});
}

/// Holds the twin of the kernel `k`. Making one fails the test unless Clang accepts its source.
class Twin {
 public:
  using Texts = std::vector<std::string>;

  /// Checks the bounds of the first `count` sites, which are numbered in the order of the source.
  static Twin with_bounds(const std::string& source, uint32_t count = 100) {
    TwinRequest request{.kernel = "k", .checked_sites = std::vector<uint32_t>(count)};
    std::iota(request.checked_sites.begin(), request.checked_sites.end(), 0);
    return {source, request};
  }

  /// Checks no bounds, as when all of them are proven.
  static Twin with(const DeepChecks& checks, const std::string& source) {
    return {source, {.kernel = "k", .deep = checks}};
  }

  /// Checks the bounds of every site, in a twin that has the given workaround for barriers.
  static Twin for_driver(BarrierWorkaround workaround, const std::string& source) {
    TwinRequest request{.kernel = "k", .checked_sites = std::vector<uint32_t>(1000)};
    std::iota(request.checked_sites.begin(), request.checked_sites.end(), 0);
    request.barrier_workaround = workaround;
    return {source, request};
  }

  const TwinSource& source() const { return twin_; }

  /// Counts in the user's part of the twin, which the device library does not belong to.
  size_t count(std::string_view text) const {
    size_t found = 0;
    for (size_t at = code_.find(text); at != std::string::npos; at = code_.find(text, at + 1)) ++found;
    return found;
  }

  /// Gives the user's text of each place that can report.
  Texts slots() const {
    Texts texts;
    for (const TwinSlot& slot : twin_.slots)
      texts.push_back(slot.span.line_text.substr(slot.span.column - 1, slot.span.length));
    return texts;
  }

  /// Gives the reason for each part that is left unchecked.
  Texts reasons() const {
    Texts texts;
    for (const UncheckedPart& part : twin_.unchecked_parts) texts.push_back(part.why);
    return texts;
  }

 private:
  Twin(const std::string& source, const TwinRequest& request) {
    const std::string marker = "typedef int start_of_user_code";
    HelperResponse response = serve_source(marker + ";\n" + source, request);
    if (response.outcome != HelperResponse::Outcome::done) throw std::runtime_error(response.failure);
    twin_ = std::move(response.twin);
    const std::string& text = twin_.units.at(0);
    code_ = text.substr(text.find(marker));
    // A request for the twin of no kernel is parsed like any other, and spares the test a summary.
    EXPECT_EQ(serve_source(text, TwinRequest{}).failure, "the source has no kernel ''") << code_;
  }

  TwinSource twin_;
  std::string code_;
};

}  // namespace clvet::compiler
