// Relax Laplace's equation on a square: each cell becomes
// the mean of its four neighbours from the sweep before.
void kernel(int m, int n, double A[n][n], double B[n][n]) {
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        Average: B[i][j] = (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        Copy: A[i][j] = B[i][j];
  }
}
