// Copies device memory to the host around a command. No read ever blocks: each is a command of its own on the same
// queue, which waits for no more than that command does.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "layer/model/command.hpp"

namespace clvet::results {

struct Readback {
  std::span<char> values() const { return {data.get(), size}; }

  std::shared_ptr<const Memory> memory;
  uint64_t offset = 0;  // within the memory object
  uint64_t size = 0;
  std::unique_ptr<char[]> data;
  cl_event event = nullptr;
  bool succeeded = false;  // known once the job has ended
};

/// Returns how many bytes a read of all of it gives. An image's rows are packed.
uint64_t packed_size(const Memory& memory);

/// A job is the reads that belong to one command, and what is to be done with them. Use it with no lock held.
class Job {
 public:
  explicit Job(const Command& command) : queue(command.queue), position(command.position) {}
  /// Releases the events. If it has read anything, a wait must have succeeded since.
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Later reads wait for these, which must stay valid until they are enqueued.
  void read_after(std::span<const cl_event> events) { waits_.assign(events.begin(), events.end()); }

  /// An image is read whole. The result lives as long as the job, and has failed if the read cannot be made.
  const Readback& read(const Memory& memory, ByteRange bytes);

  /// Takes over a reference to the command's own event. Later reads follow it.
  void follow_command(cl_event event);

  /// Returns false if the reads or the command still run when the time is up.
  bool wait(std::chrono::milliseconds limit);

  std::vector<cl_event> read_events() const;
  uint64_t bytes_held() const;
  bool reads_from(const Storage& storage) const;
  bool command_succeeded() const { return command_succeeded_; }

  const std::shared_ptr<const Queue> queue;
  const Position position;
  std::function<void()> when_ended;
  /// The command will run out of clvet's sight, and a callback may then free the host memory that it uses.
  bool is_unattended = false;
  bool has_room = true;  // Otherwise it reads nothing, and need not be waited for.

 private:
  cl_int enqueue(Readback& readback) const;
  cl_int enqueue_through_copy(Readback& readback) const;
  bool has_ended();

  std::vector<std::unique_ptr<Readback>> readbacks_;
  std::vector<cl_event> waits_;
  cl_event command_event_ = nullptr;
  bool command_succeeded_ = true;  // until it is seen to fail
  bool is_flushed_ = false;
};

}  // namespace clvet::results
