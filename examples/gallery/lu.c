// Gaussian elimination without pivoting: A becomes L and U, in place.
// Step k clears column k, and updates the square that remains.
void kernel(int n, double A[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      Scale: A[i][k] /= A[k][k];
      for (int j = k + 1; j < n; j++)
        Update: A[i][j] -= A[i][k] * A[k][j];
    }
}
