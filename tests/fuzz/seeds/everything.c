#include <math.h>
#include "a.h"
#ifndef END
#define END n
#elif N > 2 && defined(X)
#undef N
#endif
#define AT(a, ...) a##s[__VA_ARGS__]
#define SHOW(x) printf(#x "\n", x)
enum { K = M << 1, L };
struct cell { real v[K]; union { int i; char c : 3; }; struct cell *next; } cells[4] = {[1].i = 'a'};
static inline int old(a, b) int a; char *b; { return a ?: *b++; }
__attribute__((const)) unsigned _BitInt(3) low(long, ...);

void kernel(size_t n, double (*restrict A)[n], handle *h) {
  typeof(n) i = ({ 0; });
  asm volatile("" ::: "memory");
#pragma scop
#pragma omp parallel for collapse(2)
  for (i = 0; i ≤ END; i += L)
    for (int j = sizeof cells / sizeof(struct cell); j--;) {
      assert(i != 0x7u);
      switch (j % 3) {
        case 1 ... 2: S: A[i][j] *= (float)AT(cell, j).next->v[0] + 1.5e3f; break;
        default: if (j) continue; else goto out;
      }
#ifdef DEBUG
      SHOW(j);
#endif
    }
out:
  do { _Pragma("unroll") while (n--) memset(&A[n][0], 0, 8); } while (0);
#pragma endscop
}
