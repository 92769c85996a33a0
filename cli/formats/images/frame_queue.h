// Decodes a recording's images ahead of their use, and keeps count of the bad ones.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "formats/source.h"

namespace keel::cli {

/// Images come out in the order in which they went in, so the second thread changes no result.
class FrameQueue {
 public:
  /// Runs on the second thread. For a bad image, throws an InputError that names it.
  using Decode = std::function<Image()>;

  FrameQueue();
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  FrameQueue(FrameQueue&&) = delete;
  FrameQueue& operator=(FrameQueue&&) = delete;
  ~FrameQueue();

  [[nodiscard]] bool empty() const { return pending_.empty(); }
  [[nodiscard]] bool full() const { return pending_.size() >= kReadAhead; }

  void push(std::uint32_t sensor, Decode decode);

  /// The oldest image, or nothing if it was bad. The queue is not empty.
  std::optional<Image> pop();

  /// For the end of the recording. Throws InputError if a camera had only bad images.
  void require_sound_images() const;

  /// For each camera, how many images were skipped, and why the first was.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  static constexpr std::size_t kReadAhead = 6;

  struct Pending {
    std::uint32_t sensor;
    std::future<Image> image;
  };

  struct Tally {
    std::uint64_t images = 0;
    std::uint64_t bad = 0;
    std::string first_fault;
  };

  void work();

  std::deque<Pending> pending_;
  std::array<Tally, KEEL_MAX_CAMERAS> tallies_;

  std::mutex mutex_;  // Guards the tasks and `stopping_`.
  std::condition_variable changed_;
  std::deque<std::packaged_task<Image()>> tasks_;
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace keel::cli
