#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpudyno::tune {

/// A value in a JSON file that knows its line. It is lenient about types, as real T1 files need.
/// Every mistake is an input Error that gives file and line.
class Located {
 public:
  static Located parse(const std::string& text, const std::string& path);

  /// Empty for a null too.
  [[nodiscard]] std::optional<Located> find(const std::string& key) const;
  [[nodiscard]] Located at(const std::string& key) const;
  /// One value stands for a list of it.
  [[nodiscard]] std::vector<Located> items() const;
  [[nodiscard]] std::vector<Located> items_at(const std::string& key) const;
  /// A string's contents, or anything else as Python would write it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_at(const std::string& key, const std::string& otherwise) const;

  [[nodiscard]] std::string origin() const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  struct LocatedDocument;

  Located(std::shared_ptr<const LocatedDocument> document, const void* value)
      : document_(std::move(document)), value_(value) {}

  std::shared_ptr<const LocatedDocument> document_;
  const void* value_;  ///< A Json, whose header is heavy.
};

}  // namespace gpudyno::tune
