// A short, seeded run of the fuzzer's checks, on damaged copies of its seeds and of the gallery.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "../../fuzz/readers.h"
#include "reading.h"

namespace polyplay {
namespace {

Texts files_in(const std::string& folder, const std::string& extension) {
  Texts texts;
  for (const auto& entry : std::filesystem::directory_iterator(std::string(POLYPLAY_ROOT) + "/" + folder)) {
    if (entry.path().extension() == extension)
      std::getline(std::ifstream(entry.path()), texts.emplace_back(), '\0');
  }
  std::ranges::sort(texts);
  return texts;
}

/// Cuts, copies or overwrites a few bytes, in up to three places.
std::string damaged(std::string text, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const size_t at = random() % text.size();
    const std::string piece = text.substr(random() % text.size(), random() % 12);
    text.replace(at, random() % 2 * (random() % 12),
                 random() % 8 == 0 ? std::string(1, static_cast<char>(random())) : piece);
  }
  return text;
}

TEST(Mutation, NoDamageBreaksAPromise) {
  std::mt19937 random(7);
  const std::vector<std::pair<Texts, int>> groups = {{files_in("tests/fuzz/seeds", ".c"), 600},
                                                     {files_in("tests/fuzz/seeds", ".json"), 600},
                                                     {files_in("examples/gallery", ".c"), 20}};
  for (const auto& [seeds, count] : groups) {
    int read = 0;
    for (const std::string& seed : seeds) {
      const InputForm form = seed.starts_with('{') ? InputForm::kJson : InputForm::kC;
      EXPECT_TRUE(fuzz::read_anything(seed, form)) << seed;
      for (int k = 0; k < count; ++k) {
        const std::string text = damaged(seed, random);
        ASSERT_NO_THROW(read += fuzz::read_anything(text, form)) << text;
      }
    }
    EXPECT_GT(read, 0);
  }
}

}  // namespace
}  // namespace polyplay
