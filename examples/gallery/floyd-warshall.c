#include <math.h>

// Shortest paths between all pairs of n places.
// After step k, D holds the best routes that stop only at places 0 to k.
void kernel(int n, double D[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        D[i][j] = fmin(D[i][j], D[i][k] + D[k][j]);
}
