// Raise each cell to at least the value above it.
// The whole `if` is boxed: it always reads, and may write.
void kernel(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      if (A[i][j] < A[i - 1][j])
        A[i][j] = A[i - 1][j];
}
