// C += A * B. Only k carries a dependence: the sum into C[i][j].
// With k innermost, B is read down a column, which is slow.
void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
