// y += A * x. The rows are independent, and all read the same x.
// When m is odd, the last group has one row.
void kernel(int m, int n, double A[m][n], double x[n], double y[m]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i] += A[i][j] * x[j];
}
