// A blur in two stages. Only three rows of the temporary are alive at once.
#include <stdlib.h>

void kernel(int n, int m, float in[n][m], float out[n][m]) {
  float *rows = malloc(sizeof(float) * n * m);
  for (int y = 0; y < n; y++)
    for (int x = 1; x < m - 1; x++)
      Across: rows[y * m + x] = in[y][x - 1] + in[y][x] + in[y][x + 1];
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++)
      Down: out[y][x] = rows[(y - 1) * m + x] + rows[y * m + x] + rows[(y + 1) * m + x];
  free(rows);
}
