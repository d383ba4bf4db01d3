// Running sums down each column of a matrix that is stored flat.
// The model recovers A[i][j], since j stays between 0 and n.
void kernel(int m, int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < m; i++)
      A[i * n + j] += A[(i - 1) * n + j];
}
