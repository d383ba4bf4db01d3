// Multiply a lower triangular matrix by a vector.
// The bound j <= i makes the domain a triangle.
void kernel(int n, double L[n][n], double x[n], double y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      y[i] += L[i][j] * x[j];
}
