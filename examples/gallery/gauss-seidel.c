// As Jacobi, but in place: the upper and left neighbours
// are already from this sweep, the other two from the last.
void kernel(int m, int n, double A[n][n]) {
  for (int t = 0; t < m; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) / 4;
}
