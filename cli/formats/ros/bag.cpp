#include "formats/ros/bag.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "formats/input_error.h"
#include "formats/ros/bag_index.h"

namespace keel::cli {
namespace {

constexpr std::size_t kMaxOverlappingBytes = std::size_t{1} << 30U;

class Ros1Bag final : public Container {
 public:
  explicit Ros1Bag(const std::filesystem::path& path) : name_(path.string()), file_(path) {
    try {
      index_ = read_bag_index(file_);
    } catch (const Malformed& fault) {
      throw InputError(fmt::format("{}: the bag's header is damaged: {}", name_, fault.what()));
    }
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const std::vector<Topic>& topics() const override { return index_.topics; }
  [[nodiscard]] std::vector<std::string> notes() const override { return index_.notes; }

  void select(const std::vector<std::size_t>& topics, Part part) override {
    selected_.assign(index_.topics.size(), false);
    for (const std::size_t topic : topics) {
      selected_.at(topic) = true;
    }
    unread_.clear();
    for (auto chunk = index_.chunks.rbegin(); chunk != index_.chunks.rend(); ++chunk) {
      if (std::any_of(chunk->topics.begin(), chunk->topics.end(),
                      [&](std::size_t topic) { return selected_[topic]; })) {
        unread_.push_back(&*chunk);
      }
    }
    if (part == Part::kTail && !unread_.empty()) {
      const auto ends_earlier = [](auto* a, auto* b) { return a->last_ns < b->last_ns; };
      unread_ = {*std::max_element(unread_.begin(), unread_.end(), ends_earlier)};
    }
    pending_.clear();
    current_.reset();
    held_bytes_ = 0;
  }

  std::optional<Message> next() override {
    release(std::move(current_));
    while (!unread_.empty() &&
           (pending_.empty() || unread_.back()->first_ns < pending_.begin()->first)) {
      const std::uint64_t position = unread_.back()->position;
      unread_.pop_back();
      try {
        load_chunk(position);
      } catch (const Malformed& fault) {
        throw InputError(fmt::format("{}: chunk at byte {}: {}", name_, position, fault.what()));
      }
    }
    if (pending_.empty()) {
      return std::nullopt;
    }
    Pending first = std::move(pending_.extract(pending_.begin()).mapped());
    current_ = std::move(first.chunk);
    return first.message;
  }

 private:
  using ChunkBytes = std::shared_ptr<std::string>;

  struct Pending {
    Message message;
    ChunkBytes chunk;
  };

  void load_chunk(std::uint64_t position) {
    ChunkBytes chunk = std::make_shared<std::string>(std::exchange(spare_, {}));
    const BagRecord record = file_.record_at(position);
    file_.read_chunk(record, *chunk);
    held_bytes_ += chunk->size();
    if (held_bytes_ > kMaxOverlappingBytes) {
      throw Malformed(fmt::format("more than {} bytes of chunks overlap in time; sort the bag",
                                  kMaxOverlappingBytes));
    }
    for_each_bag_record(*chunk, record.cut, [&](BagOp op, auto header, auto data) {
      if (op != BagOp::kMessage) {
        return;
      }
      const std::size_t topic = index_.topic_of(bag_field_as<std::uint32_t>(header, "conn"));
      if (selected_[topic]) {
        const std::int64_t arrival_ns = ByteReader(bag_field(header, "time")).time_ns();
        pending_.emplace(arrival_ns, Pending{{topic, arrival_ns, data}, chunk});
      }
    });
    release(std::move(chunk));
  }

  // The memory of a chunk that has been used up serves the next, which saves faulting it in.
  void release(ChunkBytes&& held) {
    const ChunkBytes chunk = std::move(held);
    if (chunk.use_count() == 1) {
      held_bytes_ -= chunk->size();
      spare_.swap(*chunk);
    }
  }

  std::string name_;
  BagFile file_;
  BagIndex index_;
  std::vector<bool> selected_;
  std::vector<const BagChunk*> unread_;           // The earliest is last.
  std::multimap<std::int64_t, Pending> pending_;  // By arrival; ties keep the order of the file.
  ChunkBytes current_;
  std::string spare_;
  std::size_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Container> open_ros1_bag(const std::filesystem::path& file) {
  return std::make_unique<Ros1Bag>(file);
}

}  // namespace keel::cli
