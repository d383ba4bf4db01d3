// Each sweep averages neighbours into B, then copies B back.
// Tiles that span several sweeps reuse cells while they are in the cache.
void kernel(int m, int n, double A[n], double B[n]) {
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++)
      Average: B[i] = (A[i - 1] + A[i] + A[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      Copy: A[i] = B[i];
  }
}
