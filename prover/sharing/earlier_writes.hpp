// Shows that each byte that a launch reads of an object in local memory has been written before.
#pragma once

#include <optional>
#include <vector>

#include "prover/sharing/intervals.hpp"
#include "prover/sharing/shared_object.hpp"

namespace clvet::proof {

/// For each byte that is read, this guesses which work-item wrote it and in which round, by inverting the address of a
/// store. A search then shows that the guess is always right, so a poor guess costs only the proof.
///
/// The object has no race. So a store that is earlier in the program than a read of its bytes also happens first.
class EarlierWrites {
 public:
  /// `concrete` evaluates the summary's own nodes.
  EarlierWrites(const Plan& plan, const Inputs& inputs, const SharedObject& object, PairGraph& graph,
                Concrete& concrete)
      : plan_(plan), inputs_(inputs), object_(object), graph_(graph), concrete_(concrete) {}

  bool cover_all_reads();

 private:
  /// Describes a piece of a read. Each access is a whole number of pieces wide.
  struct Piece {
    PairGraph::Item item;
    Instance read;
    NodeId offset;
  };
  enum class Writer : uint8_t { reader, in_same_round, in_previous_round };
  /// A candidate is a store that may have written a piece. It shares the read's rounds of the outermost loops, and a
  /// previous round is one of the next loop.
  struct Candidate {
    Writer writer;
    const SummaryAccess* store;
    size_t shared_loops;
    NodeId covers = kNoNode;  // This is worked out when it is first needed.
  };

  bool covers(const SummaryAccess& read);
  std::vector<Candidate> candidates_for(const Instance& read) const;
  NodeId condition_of(const Piece& piece, Candidate& candidate);
  NodeId written_by_another(const Piece& piece, const Candidate& candidate);
  NodeId writes(const Piece& piece, const SummaryAccess& store, PairGraph::View view);
  std::optional<Point> find_probe(const SummaryAccess& store);
  std::optional<Wide> offset_at(const SummaryAccess& store, const Point& point);

  const Plan& plan_;
  const Inputs& inputs_;
  const SharedObject& object_;
  PairGraph& graph_;
  Concrete& concrete_;
  uint64_t piece_width_ = 0;
};

}  // namespace clvet::proof
