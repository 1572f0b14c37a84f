// Makes seeded random kernels, each as source text and as a function that does the same. The two share nothing with the
// code under test.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace clvet::proof {

/// This is one work-item's view of a launch of `kernel void kN(global int* a, global int* b, const global int* data,
/// int n, uint m)`.
struct Machine {
  struct Access {
    int line;  // counted from the kernel's first
    int buffer;
    int64_t element;
    bool writes;
  };

  std::array<uint64_t, 2> global_id{}, local_id{}, group_id{}, global_size{}, local_size{};
  std::vector<int32_t> data;                                  // a power of two long
  std::vector<int64_t> variables = std::vector<int64_t>(64);  // `n`, `m`, and then the kernel's own
  std::vector<Access> accesses;
  std::vector<int> rounds;              // of the loops that are running, outermost first
  std::set<std::vector<int>> barriers;  // Each holds the line of a barrier that was reached, and then `rounds`.
  /// With this set, a comparison gives the opposite result if an operand overflowed on the way, as poison may.
  bool is_hostile = false;
  bool has_overflowed = false;
  bool has_ever_overflowed = false;  // in arithmetic on `int`
  int fuel = 2000;                   // rounds of loops left; the run is void below 0
};

class RandomKernel {
 public:
  RandomKernel(uint32_t seed, const std::string& name);

  const std::string& source() const { return source_; }
  void run(Machine& machine) const { body_(machine); }

 private:
  enum class Type : uint8_t { int_, uint, long_, ulong };
  enum class Flow : uint8_t { next, break_, continue_, return_ };
  struct Expression {
    std::string text;
    Type type;
    std::function<int64_t(Machine&)> value;  // sign- or zero-extended
  };
  using Statement = std::function<Flow(Machine&)>;
  struct Variable {
    std::string name;
    Type type;
    int slot;
  };

  static int64_t fit(uint64_t bits, Type type);
  static Expression cast(const Expression& operand, Type type);
  static Expression literal(int value);
  static Expression name_of(const Variable& variable);
  static Expression combine(const std::string& op, const Expression& left, const Expression& right);

  int pick(int count) { return static_cast<int>(random_() % count); }
  void emit(const std::string& line);
  Expression leaf();
  Expression expression(int depth);
  Expression choice(int depth);
  Expression condition(int depth);
  Statement block(int depth, bool in_loop);
  Statement statement(int depth, bool in_loop);
  Statement access();
  Statement barrier();
  Statement declaration();
  Statement assignment();
  Statement branch(int depth, bool in_loop);
  Statement leave(bool in_loop);
  Statement loop(int depth);

  std::mt19937 random_;
  std::string source_;
  int lines_ = 0;
  int slots_ = 2;
  std::vector<Variable> scope_{{"n", Type::int_, 0}, {"m", Type::uint, 1}};
  Statement body_;
};

}  // namespace clvet::proof
