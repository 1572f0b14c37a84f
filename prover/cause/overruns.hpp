// Holds the overruns of one launch, and judges changed launches against it.
#pragma once

#include <set>

#include "prover/cause/index_values.hpp"

namespace clvet::proof {

class Overruns {
 public:
  Overruns(const Trial& launch, const Fault& first);

  /// Says whether the changed launch has every bad site proven, nothing newly in doubt, and footprints that cover the
  /// valid bytes of the old ones.
  bool are_repaired_by(const Trial& changed) const;

  bool is_bad(const SummaryAccess& access) const { return bad_sites_.contains(access.site); }

  /// Says whether a bad address is multiplied by this number. An index that reaches it then lands in the next row,
  /// which lies inside the object but is not what the kernel meant.
  bool is_pitch(Wide number) const;

  /// Lists the integer arguments, and the members of struct arguments, with their values.
  const std::vector<IndexValues::Named>& integers() const { return integers_; }

  const Trial& trial;
  const Fault& fault;
  std::vector<Fault> faults;  // all that are known, `fault` among them

 private:
  bool keeps_bytes(const Footprint& before, const Footprint& after, uint32_t parameter) const;

  Verdict verdict_;
  std::set<uint32_t> bad_sites_;
  std::set<Wide> pitches_;
  std::vector<IndexValues::Named> integers_;
};

}  // namespace clvet::proof
