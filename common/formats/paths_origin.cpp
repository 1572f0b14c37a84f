#include <fmt/format.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/formats/paths.hpp"

namespace clvet {
namespace {

std::optional<int> mpi_rank() {
  // Slurm also sets its rank in a batch script, which is no parallel step.
  const char* slurm = environment_value("SLURM_STEP_ID").empty() ? "PMI_RANK" : "SLURM_PROCID";
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", slurm}) {
    const std::string digits = environment_value(name);
    int rank = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), rank).ec == std::errc()) return rank;
  }
  return std::nullopt;
}

/// Returns text that all ranks of this job share and no other job has, or nothing outside a job.
std::string mpi_job() {
  const std::string pmix = environment_value("PMIX_NAMESPACE");
  // Open MPI 4 derives the namespace from a pid, which recurs; the key is random.
  if (!pmix.empty()) return pmix + environment_value("OMPI_MCA_orte_precondition_transports");
  const std::string step = environment_value("SLURM_STEP_ID");
  return step.empty() ? "" : environment_value("SLURM_JOB_ID") + '.' + step;
}

}  // namespace

std::string environment_value(const char* name) {
  const char* value = getenv(name);
  return value != nullptr ? value : "";
}

std::string new_run_id() {
  std::string seed = mpi_job();
  if (seed.empty()) {
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0) random = getpid();
    seed = fmt::format("{} {}", random, std::chrono::system_clock::now().time_since_epoch().count());
  }
  return fmt::format("{:012x}", XXH3_64bits(seed.data(), seed.size()) >> 16);
}

RecordOrigin origin_of_this_process(std::string run) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {std::move(run), getpid(), host.data(), mpi_rank()};
}

}  // namespace clvet
