// Gathers the bytes that a launch touches in each argument, and works out how much of that is certain.
#pragma once

#include "prover/judge/coverage.hpp"
#include "prover/search/search.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

class Footprints {
 public:
  Footprints(const Plan& plan, GuardStack& guards, Search& search)
      : plan_(plan), guards_(guards), search_(search), coverage_(plan, guards, search.spare_context()) {}

  void begin(const Inputs& inputs);

  /// Adds an access to a parameter that lies within the offsets [low, high) and touches at most `at_most` of them.
  void add(const SummaryAccess& access, Interval offsets, Wide at_most);
  /// Adds the whole of every argument that a pointer into `space` could point into.
  void add_anywhere(AddressSpace space, bool reads, bool writes);
  /// Adds the whole of every argument that the access could touch.
  void add_unexamined(const SummaryAccess& access);
  /// Takes note that a work-item does make an access to an image.
  void confirm(const SummaryAccess& access);

  /// Claims no certainty that the budget cannot pay for.
  std::vector<ArgumentUse> finish();

 private:
  enum Kind : uint8_t { kReads, kWrites, kFirstReads };

  struct AccessGroup {
    Interval offsets{kWideLimit, -kWideLimit};
    Wide at_most = 0;
    uint8_t dimensions = 0;
    const SummaryAccess* lowest = nullptr;
    const SummaryAccess* highest = nullptr;
    const SummaryAccess* confirmed = nullptr;
    bool copies = false;
    bool anywhere = false;  // It was widened to the whole argument.

    std::vector<const SummaryAccess*> members;

    friend bool operator==(const AccessGroup&, const AccessGroup&) = default;
  };

  bool is_better_witness(const SummaryAccess& access, const SummaryAccess* than) const;
  void add_to(AccessGroup& group, const SummaryAccess& access, Interval offsets, Wide at_most) const;
  void widen(uint32_t parameter, Kind kind);
  void find_certainty(uint32_t parameter, const AccessGroup& group, Footprint& footprint);
  Footprint conclude(uint32_t parameter, const AccessGroup& group);
  uint32_t numeric_site_of(const AccessGroup& group) const;
  Footprint::Certainty certainty_of(const AccessGroup& group, Interval offsets);
  bool is_covered(const AccessGroup& group);
  Box core_of(uint32_t parameter, const AccessGroup& group);

  const Plan& plan_;
  GuardStack& guards_;
  Search& search_;
  Coverage coverage_;
  const Inputs* inputs_ = nullptr;
  std::vector<std::array<AccessGroup, 3>> groups_;  // by parameter and kind
  const AccessGroup* covered_ = nullptr;            // the latest that was found to be contiguous
};

}  // namespace clvet::proof
