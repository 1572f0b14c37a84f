// Makes seeded random kernels whose work-items share memory, each as source text and as a function that does the same.
// Unlike a RandomKernel, most keep their barriers uniform and their indices close together.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace clvet::proof {

/// This is one work-item's run of `kernel void k(global int* shared, const global int* data, int n)`.
struct SharingRun {
  static constexpr int kElements = 64;  // in `shared` and in the local array `tile`

  struct Access {
    int line = 0;  // from 1
    bool is_local = false;
    int element = 0;
    int width = 1;  // in elements
    bool reads = false;
    bool writes = false;
    bool is_atomic = false;
    int value = 0;     // that a plain store stores
    int interval = 0;  // counts the barriers passed with this memory's fence
  };

  std::array<int, 2> local_id{};
  int lane = 0;  // numbers the work-items of a group
  int item = 0;
  int group = 0;
  int group_size = 0;
  int n = 0;
  std::array<int, 8> data{};

  std::vector<int> counters;       // of the loops that are running, outermost first
  std::vector<int> rounds;         // of the same loops
  std::array<int, 2> intervals{};  // of global and of local memory
  std::vector<Access> accesses;
  std::vector<std::vector<int>> barriers;  // Each holds `rounds`, and then the line of a barrier that was passed.
};

class RandomSharing {
 public:
  explicit RandomSharing(uint32_t seed);

  const std::string& source() const { return source_; }
  void run(SharingRun& run) const { body_(run); }

 private:
  enum class Flow : uint8_t { next, break_, continue_ };
  struct Expression {
    std::string text;
    std::function<int(const SharingRun&)> value;
  };
  using Statement = std::function<Flow(SharingRun&)>;

  static Expression literal(int value);
  static Expression combine(const Expression& left, const std::string& op, const Expression& right);

  int pick(int count) { return static_cast<int>(random_() % count); }
  /// Gives the number of the new line.
  int emit(const std::string& line);
  Expression uniform();
  Expression own();
  Expression index(bool is_local);
  Expression condition(bool is_uniform);
  Statement block(int depth, bool is_uniform);
  Statement statement(int depth, bool is_uniform);
  Statement fill();
  Statement access();
  Statement barrier();
  Statement branch(int depth, bool is_uniform);
  Statement leave(bool is_uniform);
  Statement loop(int depth, bool is_uniform);

  std::mt19937 random_;
  std::string source_;
  int lines_ = 0;
  std::vector<bool> loop_is_uniform_;
  Statement body_;
};

}  // namespace clvet::proof
