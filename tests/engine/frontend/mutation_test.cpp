// A short, seeded run of the fuzzer's checks, on damaged copies of its seeds and of the gallery.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "../../fuzz/readers.h"
#include "damaged.h"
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
        const std::string text = damaged(seed, seed, random);
        ASSERT_NO_THROW(read += fuzz::read_anything(text, form)) << text;
      }
    }
    EXPECT_GT(read, 0);
  }
}

TEST(Mutation, NoDamageToCppBreaksAPromise) {
  std::mt19937 random(7);
  for (const std::string& seed : files_in("tests/fuzz/seeds", ".cpp")) {
    EXPECT_TRUE(fuzz::read_anything(seed, InputForm::kCpp));
    int read = 0;
    for (int k = 0; k < 600; ++k) {
      const std::string text = damaged(seed, seed, random);
      ASSERT_NO_THROW(read += fuzz::read_anything(text, InputForm::kCpp)) << text;
    }
    EXPECT_GT(read, 0);
  }
}

}  // namespace
}  // namespace polyplay
