// Multiply a band matrix by a vector. The loops span the square,
// but only cells within w of the diagonal are reached.
void kernel(int n, int w, double A[n][n], double x[n], double y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j < i - w) continue;
      if (j > i + w) break;
      y[i] += A[i][j] * x[j];
    }
}
