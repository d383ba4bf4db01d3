// B is the transpose of A. There are no dependences at all.
// Tiles keep a few rows of both arrays in the cache.
void kernel(int m, int n, double A[m][n], double B[n][m]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      B[j][i] = A[i][j];
}
