// malloc for isl, which makes and frees millions of small objects for one request.
//
// Small blocks come from pages that each hold one size, and a freed block heads the list of its size, so
// both ways take a few instructions. All else goes to Emscripten's allocator, which supplies the pages too.
#include <emscripten/heap.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "clock.h"

namespace {

constexpr std::size_t kGrain = 16;
constexpr std::size_t kLargestBlock = 512;
constexpr int kPageBits = 14;
constexpr std::size_t kPageBytes = std::size_t{1} << kPageBits;
/// Leaves room for the header of the allocation that follows, so that pages can lie side by side.
constexpr std::size_t kUsableBytes = kPageBytes - kGrain;

struct FreeBlock {
  FreeBlock* next;
};

FreeBlock* free_blocks[kLargestBlock / kGrain + 1];  // By grains.
std::uint8_t grains_by_page[1 << (32 - kPageBits)];  // 0 for a page that is not one of these.

std::uint8_t& grains_at(const void* address) {
  return grains_by_page[reinterpret_cast<std::uintptr_t>(address) >> kPageBits];
}

[[gnu::noinline]] FreeBlock* add_page(std::size_t grains) {
  auto* const page = static_cast<char*>(emscripten_builtin_memalign(kPageBytes, kUsableBytes));
  if (!page) return nullptr;
  grains_at(page) = static_cast<std::uint8_t>(grains);
  FreeBlock* first = nullptr;
  for (std::size_t k = kUsableBytes / (grains * kGrain); k-- > 0;) {
    auto* const block = reinterpret_cast<FreeBlock*>(page + k * grains * kGrain);
    block->next = first;
    first = block;
  }
  return first;
}

/// 0 for a block of Emscripten's, which may start in the last bytes of a page.
std::size_t grains_of(const void* block) {
  return reinterpret_cast<std::uintptr_t>(block) % kPageBytes < kUsableBytes ? grains_at(block) : 0;
}

}  // namespace

extern "C" {

void* __libc_realloc(void* block, std::size_t bytes);  // NOLINT(bugprone-reserved-identifier)

void* malloc(std::size_t bytes) {
  polyplay::request_clock::tick();
  if (bytes > kLargestBlock) return emscripten_builtin_malloc(bytes);
  const std::size_t grains = std::max<std::size_t>((bytes + kGrain - 1) / kGrain, 1);
  FreeBlock* const block = free_blocks[grains] ? free_blocks[grains] : add_page(grains);
  if (block) free_blocks[grains] = block->next;
  return block;
}

void free(void* block) {
  const std::size_t grains = grains_of(block);
  if (grains == 0) return emscripten_builtin_free(block);
  auto* const freed = static_cast<FreeBlock*>(block);
  freed->next = free_blocks[grains];
  free_blocks[grains] = freed;
}

void* calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  void* const block = __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return block ? std::memset(block, 0, bytes) : nullptr;
}

void* realloc(void* block, std::size_t bytes) {
  const std::size_t room = grains_of(block) * kGrain;
  if (block && room == 0) return __libc_realloc(block, bytes);
  if (block && bytes <= room) return block;
  void* const moved = malloc(bytes);
  if (!moved || !block) return moved;
  std::memcpy(moved, block, room);
  free(block);
  return moved;
}
}
