// Add the outer product of x with itself to a lower triangle.
// The script names T and U as its tile sizes.
void kernel(int n, int T, int U, double x[n], double A[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      A[i][j] += x[i] * x[j];
}
