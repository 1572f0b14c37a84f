// Decides when to wait for a job. clvet waits at once, which keeps memory flat and the files up to date. A job whose
// command needs the application's help to end goes into the backlog instead. Call these with no lock held.
#pragma once

#include <memory>
#include <vector>

#include "layer/results/readback.hpp"

namespace clvet::results {

std::unique_ptr<Job> start_job(const Command& command);

/// Waits for what the job has enqueued so far, if that is safe and does not take too long.
bool try_to_wait(Job& job);

/// Finishes the job now, or later.
void hand_over(std::unique_ptr<Job> job);

/// Finishes the jobs that have ended, and those whose commands the application has waited for.
void finish_ended_jobs();

/// Returns the jobs of earlier commands whose reads this one could overtake.
std::vector<std::shared_ptr<const Job>> jobs_to_wait_for(const Command& command);

/// Finishes no job, and calls no driver. It is for the exit, and for the child of a fork.
size_t abandon_jobs();

}  // namespace clvet::results
