#include "tune/run/cache.hpp"

#include "core/version.hpp"
#include "tune/messages.hpp"

namespace gpudyno::tune {

std::filesystem::path cache_folder(const std::string& key) {
  namespace fs = std::filesystem;
  const fs::path root = user_folder("XDG_CACHE_HOME", ".cache") / "tune";
  fs::path folder = root / digest_of(version() + "\n" + key);
  const auto now = fs::file_time_type::clock::now();
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) fs::last_write_time(folder, now, error);
  if (error) {
    refuse_input(formatted("cannot keep a cache in '{}': {}; set XDG_CACHE_HOME to another folder",
                           root.string(), error.message()));
  }
  for (const fs::directory_entry& other : fs::directory_iterator(root, error)) {
    if (other.last_write_time(error) < now - std::chrono::days(30) && !error) {
      fs::remove_all(other, error);
    }
  }
  return folder;
}

Journal::Journal(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream lines(file_);
  for (std::string line; std::getline(lines, line);) {
    // Each line starts with a digest of the rest.
    const std::size_t gap = line.find(' ');
    if (gap == std::string::npos || line.substr(0, gap) != digest_of(line.substr(gap))) continue;
    const Json entry = Json::parse(line.substr(gap));
    earlier_.push_back(decode<Evaluation>(entry.at("outcome")));
    earlier_seconds_ = entry.at("seconds");
  }
}

void Journal::add(const Evaluation& outcome, double seconds) {
  if (!stream_.is_open()) stream_.open(file_, std::ios::app);
  const std::string entry = " " + dump({{"outcome", encode(outcome)}, {"seconds", seconds}});
  // The break comes first, so that a torn line does not spoil the next.
  stream_ << "\n" + digest_of(entry) + entry << std::flush;
}

void Journal::discard() {
  stream_.close();
  earlier_.clear();
  earlier_seconds_ = 0;
  std::error_code never_written;
  std::filesystem::remove(file_, never_written);
}

}  // namespace gpudyno::tune
