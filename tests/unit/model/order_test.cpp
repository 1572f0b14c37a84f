// The vector clocks against a graph of every edge that the specification gives.
#include "layer/model/order.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace clvet {
namespace {

constexpr size_t kCommands = 120;
using CommandSet = std::bitset<kCommands>;

struct ModelQueue {
  Timeline timeline;
  CommandSet enqueued;  // with all that they follow, like the next
  CommandSet floor;
};

/// Makes random calls on an Order, and keeps by brute force what each command follows.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    for (ModelQueue& queue : queues_) queue.timeline.out_of_order = below(2) == 0;
  }

  void enqueue() {
    ModelQueue& queue = queues_[below(queues_.size())];
    const auto fence = below(5) == 0 ? static_cast<Fence>(1 + below(2)) : Fence::none;
    CommandSet before = queue.floor;
    std::vector<Position> waits;
    while (!positions_.empty() && below(3) == 0) {
      const size_t awaited = below(positions_.size());
      waits.push_back(positions_[awaited]);
      before |= up_to_[awaited];
    }
    if (fence != Fence::none && waits.empty()) before |= queue.enqueued;

    const Position position = order_.append(queue.timeline, waits, fence);
    for (size_t earlier = 0; earlier < positions_.size(); ++earlier) {
      ASSERT_EQ(order_.precedes(positions_[earlier].tick, position), before[earlier] || complete_[earlier])
          << "commands " << earlier << " and " << positions_.size();
    }
    before.set(positions_.size());
    positions_.push_back(position);
    up_to_.push_back(before);
    queue.enqueued |= before;
    if (!queue.timeline.out_of_order || fence == Fence::barrier) queue.floor = before;
  }

  void sometimes_wait() {
    if (below(20) == 0) {
      ModelQueue& queue = queues_[below(queues_.size())];
      order_.complete(order_.end_of(queue.timeline));
      complete_ |= queue.enqueued;
    } else if (below(10) == 0) {
      const size_t awaited = below(positions_.size());
      order_.complete(positions_[awaited]);
      complete_ |= up_to_[awaited];
    }
    for (size_t each = 0; each < positions_.size(); ++each) {
      ASSERT_EQ(order_.is_complete(positions_[each].tick), complete_[each]) << "command " << each;
    }
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

  std::mt19937 random_;
  Order order_;
  std::array<ModelQueue, 3> queues_;
  std::vector<Position> positions_;
  std::vector<CommandSet> up_to_;  // each command, with all that it follows
  CommandSet complete_;
};

TEST(Order, AgreesWithTheGraphOfAllEdges) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomProgram program(seed);
    for (size_t command = 0; command < kCommands && !HasFailure(); ++command) {
      program.enqueue();
      program.sometimes_wait();
    }
  }
}

TEST(Order, AUserEventHoldsBackAllThatFollowsUntilItIsSet) {
  Order order;
  Timeline first;
  Timeline second;
  const auto gate = std::make_shared<Gate>();
  const Position user_event = Order::position_of(gate);
  const Position free = order.append(first, {}, Fence::none);
  order.append(first, {&user_event, 1}, Fence::none);
  const Position behind = order.append(first, {}, Fence::none);
  const Position on_other_queue = order.append(second, {&behind, 1}, Fence::none);

  EXPECT_FALSE(Order::is_gated(free));
  EXPECT_TRUE(Order::is_gated(behind));
  EXPECT_TRUE(Order::is_gated(on_other_queue));
  open_gate(*gate);
  EXPECT_FALSE(Order::is_gated(on_other_queue));
}

TEST(Order, ACommandIsGatedWhileAnyUserEventBeforeItIsNotSet) {
  constexpr size_t kGates = 12;
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    Order order;
    std::array<Timeline, 3> queues;
    std::array<std::bitset<kGates>, 3> before_queue;
    std::vector<std::shared_ptr<Gate>> gates;
    std::vector<Position> positions;
    std::vector<std::bitset<kGates>> before;
    for (size_t index = 0; index < kGates; ++index) {
      gates.push_back(std::make_shared<Gate>());
      positions.push_back(Order::position_of(gates.back()));
      before.emplace_back().set(index);
    }
    std::bitset<kGates> closed = ~std::bitset<kGates>();
    while (closed.any()) {
      const size_t queue = random() % queues.size();
      const size_t awaited = random() % positions.size();
      before_queue[queue] |= before[awaited];
      positions.push_back(order.append(queues[queue], {&positions[awaited], 1}, Fence::none));
      before.push_back(before_queue[queue]);
      if (const size_t gate = random() % (2 * kGates); gate < kGates) {
        open_gate(*gates[gate]);
        closed.reset(gate);
      }
      for (size_t each = 0; each < positions.size(); ++each) {
        ASSERT_EQ(Order::is_gated(positions[each]), (before[each] & closed).any());
      }
      ASSERT_EQ(Order::closed_gates(positions.back()).size(), (before.back() & closed).count());
    }
  }
}

TEST(Order, ACommandKeepsWhatItFollowsWhenItsLaneIsSharedWithOthers) {
  Order order;
  Timeline uploads;
  Timeline crowded{.out_of_order = true};
  const Position upload = order.append(uploads, {}, Fence::none);
  const Position first = order.append(crowded, {&upload, 1}, Fence::none);
  Position stranger;
  while (stranger.tick.lane != first.tick.lane) stranger = order.append(crowded, {}, Fence::none);

  Timeline downloads;
  order.append(downloads, {&stranger, 1}, Fence::none);
  EXPECT_TRUE(order.precedes(upload.tick, order.append(downloads, {&first, 1}, Fence::none)));
}

TEST(Order, ANewQueueDoesNotFollowTheUnfinishedCommandsOfAReleasedOne) {
  Order order;
  Timeline released;
  const Position unfinished = order.append(released, {}, Fence::none);
  order.retire(released);
  Timeline fresh;
  EXPECT_FALSE(order.precedes(unfinished.tick, order.append(fresh, {}, Fence::none)));
}

}  // namespace
}  // namespace clvet
