#include <math.h>

// Factor a symmetric positive definite A as L times its transpose.
// L overwrites the lower triangle, a column at a time.
void kernel(int n, double A[n][n]) {
  for (int k = 0; k < n; k++) {
    Root: A[k][k] = sqrt(A[k][k]);
    for (int i = k + 1; i < n; i++)
      Scale: A[i][k] /= A[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j <= i; j++)
        Update: A[i][j] -= A[i][k] * A[j][k];
  }
}
