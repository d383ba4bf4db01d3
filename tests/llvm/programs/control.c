// Control flow, the order of calls, and values that outlive their loops.
#include <stdio.h>
#include <stdlib.h>

int cells[40];
int counter;
volatile int port;

__attribute__((noinline)) int bump(int k) {
  cells[k % 8] += 100;
  printf("bump %d\n", k);
  return ++counter;
}

__attribute__((noinline)) void order(int n, double *D) {
  for (int i = 0; i < n; i++) {
    int before = cells[i];
    int first = bump(i);
    int second = bump(i + 1);
    cells[i + 10] = second * 1000 - first + before - cells[i];
    int unused_unless_odd = bump(i + 2);
    cells[i + 20] = i % 2 ? unused_unless_odd : -1;
    D[i] += bump(i);
    port = port + 1;
  }
}

__attribute__((noinline)) long rotate(int n) {
  long a = 1, b = 2, c = 3, previous = 0;
  for (int i = 0; i < n; i++) {
    previous = a;
    long t = a;
    a = b;
    b = c;
    c = t + i;
  }
  return previous * 1000000 + a * 10000 + b * 100 + c;
}

__attribute__((noinline)) int search(int n, const int *A, int wanted) {
  int i, j = -1;
  for (i = 0; i < n && A[i] != -5; i++)
    for (j = i; j < n; j++) {
      if (A[i] + A[j] == wanted) goto found;
      if (A[j] == wanted) return -j;
    }
  return 77;
found:
  return i * 100 + j;
}

__attribute__((noinline)) int last_values(int n, int m, int *A) {
  int i, j = -9;
  for (i = 0; i < n; i++)
    for (j = 1; j < m; j += 2) A[i]++;
  for (int k = n - 1; k >= 0; k--) A[k] += bump(k) * j;
  return 100 * i + j;
}

__attribute__((noinline)) int irreducible(int n) {
  int sum = 0, i = 0;
  if (n & 1) goto middle;
  while (i < n) {
    sum += i;
  middle:
    sum ^= 3 * i++;
  }
  return sum;
}

__attribute__((noinline)) int guarded(int n, const int *A, int divisor) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += (A ? A[i] : 1) + (divisor != 0 && 100 / divisor > i);
  return sum;
}

__attribute__((noinline)) unsigned char classify(signed char c, _Bool flip, unsigned short width) {
  for (int i = 0; i < 2; i++) {
    switch (c + i) {
      case -128:
        width++;  // falls through
      case 3:
      case 4:
        width += 65530;
        break;
      case 100:
        continue;
      default:
        flip = !flip;
    }
    width *= 3;
  }
  return flip ? width >> 3 : width;
}

static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
int (*operations[])(int) = {twice, square, abs};

int main(void) {
  double D[8] = {0};
  order(6, D);
  for (int i = 0; i < 40; i++) printf("%d ", cells[i]);
  for (int n = 0; n < 7; n++)
    printf("%a %ld %d %d %d\n", D[n], rotate(n), search(n, cells + 20, -2), irreducible(n), operations[n % 3](-n));
  for (int n = -1; n < 12; n++) printf("%d ", last_values(n / 3, n % 5, cells + 20));
  printf("%d %d %d\n", guarded(9, NULL, 0), guarded(9, cells, 20), port);
  for (int c = -128; c < 128; c += 1) printf("%d ", classify(c, c & 2, c * 999));
}
