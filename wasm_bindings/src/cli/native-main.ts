/**
 * The other half of a native run, beside the engine's harness: `main DATA RESULTS TIMES REPEATS`.
 *
 * It calls the function once on the seeded data and writes what that leaves. Each timed sample then starts from
 * the same data, and calls a quick function several times.
 */
export const nativeMain = String.raw`#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void polyplay_load(char *), polyplay_call(char *), polyplay_store(char *);

static const double shortest_sample = 0.003;
static char *seeded, *memory;
static size_t bytes;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double seconds_of(long calls) {
  double start;
  memcpy(memory, seeded, bytes);
  polyplay_load(memory);
  start = now();
  while (calls-- > 0) polyplay_call(memory);
  return now() - start;
}

static void require(int holds, const char *what) {
  if (holds) return;
  perror(what);
  exit(1);
}

int main(int count, char **arguments) {
  FILE *data = fopen(arguments[1], "rb"), *results = fopen(arguments[2], "wb"), *times = fopen(arguments[3], "w");
  long calls = 1, repeats = atol(arguments[4]);
  double first;
  void *block;
  require(data && results && times && fseek(data, 0, SEEK_END) == 0, "open");
  bytes = ftell(data);
  rewind(data);
  seeded = malloc(bytes);
  require(seeded && posix_memalign(&block, 4096, bytes) == 0 && fread(seeded, 1, bytes, data) == bytes, "read");
  memory = block;

  first = seconds_of(1);
  polyplay_store(memory);
  require(fwrite(memory, 1, bytes, results) == bytes && fclose(results) == 0, "write");
  /* The first call also starts the threads, so it may hide how quick the others are. */
  if (repeats > 0 && first < 100 * shortest_sample)
    while (seconds_of(calls) < shortest_sample) calls *= 2;
  while (repeats-- > 0) fprintf(times, "%.9e\n", seconds_of(calls) / calls);
  require(fclose(times) == 0, "write");
  return 0;
}
`;
