// Floating constants and comparisons, conversions, and what the optimiser turns into intrinsics.
#include <math.h>
#include <stdio.h>
#include <string.h>

double samples[] = {0.0, -0.0, 0.1, -2.5, 1e300, 5e-324, 100, 123456789.125, INFINITY, -INFINITY, NAN};
float singles[] = {0.1f, 3e38f, -1e-45f, 16777216.f, 1.f / 3};
long double extended = 1.0L / 3;

__attribute__((noinline)) int compare(double a, double b) {
  return (a < b) | (a <= b) << 1 | !(a > b) << 2 | !(a >= b) << 3 | (a == b) << 4 | (a != b) << 5 |
         islessgreater(a, b) << 6 | !islessgreater(a, b) << 7 | isunordered(a, b) << 8 | (a == a) << 9 |
         !!isnormal(a) << 10 | !isfinite(b) << 11 | !!isnan((float)b) << 12 | (fpclassify(a) == FP_SUBNORMAL) << 13;
}

__attribute__((noinline)) double arithmetic(double a, double b, float c) {
  return a - (b - c) / (a * -b) - -fabs(b) + fmax(a, 1) * floor(b) + copysign(c * c + 0.1f, a) + fmod(a, 3);
}

__attribute__((noinline)) unsigned long bits(unsigned long x, unsigned y) {
  unsigned long result = __builtin_popcountl(x) + __builtin_bswap32(y) + (x << 7 | x >> 57);
  if (y) result += __builtin_clz(y) * 64 + __builtin_ctz(y) + (y >> (x & 31) | y << (-x & 31));
  result += y > (unsigned)x ? y - (unsigned)x : 0;
  int sum;
  unsigned long product;
  result += __builtin_add_overflow((int)x, (int)y, &sum) + 2 * __builtin_mul_overflow(x, result, &product);
  return result + sum + product + (unsigned long)((unsigned __int128)x * result >> 64);
}

__attribute__((noinline)) int triangle(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += i * i;
  return sum;
}

static void show(double value) {
  unsigned long pattern;
  memcpy(&pattern, &value, sizeof pattern);
  printf("%lx ", value == value ? pattern : 1);
}

int main(void) {
  for (int i = 0; i < 11; i++)
    for (int j = 0; j < 11; j++) {
      printf("%d ", compare(samples[i], samples[j]));
      show(arithmetic(samples[i], samples[j], singles[j % 5]));
    }
  unsigned long x = 1;
  for (int i = 0; i < 40; i++) {
    x = x * 6364136223846793005u + 1442695040888963407u;
    printf("%lx %d %La %u\n", bits(x, i % 5 ? x >> 29 : 0), triangle(i - 2), extended * i + 0.7L, (unsigned)(i * 1e8));
    show((double)x + (float)(int)x + (unsigned char)x);
  }
}
