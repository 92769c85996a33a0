#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace keel::cli {

/// A file that is written beside its place and moved there by commit(), so that a failure leaves
/// the earlier file whole. Every member throws InputError.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  StagedFile(StagedFile&&) = delete;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);

  /// Close every file of a set before committing any: a full disk may show only here.
  void close();
  void commit();

 private:
  void require_good() const;

  std::filesystem::path path_;
  std::filesystem::path staged_path_;
  std::ofstream stream_;
};

}  // namespace keel::cli
