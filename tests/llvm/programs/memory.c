// Aliasing, alignment, structures, globals and pointers that step.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct particle {
  char tag;
  double position[3];
  int hits;
};
struct __attribute__((packed)) wire {
  char kind;
  long value;
  short rest;
};

double grid[6][7];
static const int weights[3][4] = {{1, 0, 2, 3}, {0}, {-4, 5}};
int sparse[1000] = {7, 8, [990] = 9};
struct particle cloud[3] = {{'a', {1, 2, 3}, 4}, {'b', {0.5}, -1}};
const char *names[] = {"first \"one\"?", "second\tline\n"};
int *inside = &sparse[990];
_Thread_local long calls;

// The two pointers are the same memory.
__attribute__((noinline)) double pun(int n, double (*A)[4], char *bytes) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    A[i][1] = i + 0.25;
    long bits;
    memcpy(&bits, bytes + 32 * i + 8, 8);
    bits ^= 1L << 63;
    memcpy(bytes + 32 * i + 8, &bits, 8);
    sum += A[i][1];
  }
  return sum;
}

__attribute__((noinline)) long unaligned(int n, struct wire *wires) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += wires[i].value++ * wires[i].rest;
  return sum;
}

__attribute__((noinline)) void move(int n, struct particle *p) {
  for (int i = 0; i < n; i++) {
    for (int d = 0; d < 3; d++) p[i].position[d] += p[i].hits * 0.1 + p[i].tag;
    p[i].hits++;
  }
}

__attribute__((noinline)) void walk(int n, int m, double *p, double *q) {
  double *start = p;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) *p++ += i - j;
  for (double *r = start; r < p; r += 2) *r *= 3;
  for (double *r = p; r != start;) *--r += 1;
  int k = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) q[k++] += start[j];
  k = 1;
  for (int i = 0; i < n; i++, k += m) q[k] -= 2;
}

__attribute__((noinline)) void cube(int n, int m, int p, double A[n][m][p], double B[][m + 1]) {
  double row[p];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (int k = 0; k < p; k++) row[k] = A[i][j][p - 1 - k] + B[i][j + 1];
      for (int k = 0; k < p; k++) A[i][j][k] = row[k] + A[0][m - 1][k];
    }
}

__attribute__((noinline)) void rows(int n, double **R, const int *restrict index) {
  for (int i = 0; i < n; i++) {
    double old = R[i][index[i]];
    R[n - 1 - i][0] = i;
    R[i][1] = old + (i & 1 ? R[0] : R[1])[2];
  }
}

static void show(const double *values, int count) {
  for (int i = 0; i < count; i++) printf("%a ", values[i]);
  printf("%ld\n", calls++);
}

int main(int argc, char **argv) {
  double *flat = &grid[0][0];
  double *heap = calloc(200, sizeof *heap);
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 7; j++) grid[i][j] = weights[i % 3][j % 4] + sparse[j] + *inside;
  for (int i = 1; i < 5; i++)
    for (int j = 1; j < 6; j++) grid[i][j] += grid[i - 1][j + 1] - grid[i + 1][6] * grid[i][j - 1];
  printf("%a %s%s %d\n", pun(4, (void *)heap, (char *)heap), names[0], names[argc], argv[argc] == NULL);
  struct wire wires[3] = {{1, 2, 3}, {4, 5, 6}, {7, -8, 9}};
  printf("%ld ", unaligned(3, wires));
  printf("%ld\n", unaligned(3, wires));
  move(3, cloud);
  for (int i = 0; i < 3; i++) show(cloud[i].position, 3);
  for (int m = -1; m < 5; m++) walk(m < 0 ? 0 : 3, m, flat, heap);
  cube(2, 3, 4, (void *)flat, (void *)heap);
  double *table[3] = {flat, flat + 7, heap};
  rows(3, table, (int[]){0, 0, 2});
  memmove(heap + 1, heap, 40 * sizeof *heap);
  show(flat, 42);
  show(heap, 50);
  free(heap);
}
