// Texts, and positions in them. Everything that the engine derives keeps a SourceRange.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyplay {

/// Bytes [begin, end) of one file.
struct SourceRange {
  static constexpr int kNowhere = -1;
  /// The script of steps, which changes apart from the program. One for region N alone is `kSteps - N`.
  static constexpr int kSteps = -2;

  int file = kNowhere;
  int begin = 0;
  int end = 0;

  bool known() const { return file != kNowhere; }
  bool contains(SourceRange inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  bool overlaps(SourceRange other) const {
    return file == other.file && begin < other.end && other.begin < end;
  }
  auto operator<=>(const SourceRange&) const = default;
};

/// The smallest range that holds both. With ranges of two files, the first known one.
SourceRange join(SourceRange a, SourceRange b);

/// Says that bytes [begin, end) of a derived text stand for `origin`. Where both have the same length,
/// positions map byte for byte.
struct Derivation {
  int begin = 0;
  int end = 0;
  SourceRange origin;
};

struct SourceFile {
  std::string name;
  std::string text;
  /// For C text that the engine printed from JSON: where its parts came from. Entries may nest.
  std::vector<Derivation> derivations;
};

/// A place as a person counts it: from 1, with columns in characters of UTF-8.
struct Position {
  int line = 1;
  int column = 1;
  int utf16_offset = 0;  ///< From the start of the text, as JavaScript indexes strings.
};

/// Whether a line's last byte is at `at`. Lines end in LF, CR LF or a lone CR.
bool ends_line(std::string_view text, size_t at);

/// The length of the first line of C text, with the lines that a last backslash joins to it.
size_t logical_line_length(std::string_view text);

Position position_in(std::string_view text, int byte_offset);

/// The texts of one program. File 0 is what the user gave.
class Sources {
 public:
  int add(SourceFile file);
  const SourceFile& file(int index) const { return files_.at(index); }
  int size() const { return static_cast<int>(files_.size()); }
  std::string_view text(SourceRange range) const;

  /// The range in a text that the user wrote, following derivations. Unknown if nothing stands behind it.
  SourceRange origin(SourceRange range) const;

 private:
  std::vector<SourceFile> files_;
};

}  // namespace polyplay
