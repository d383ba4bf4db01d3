// Smooth a row of n cells, m times over, in place.
// Each cell needs its left neighbour from this sweep,
// and its right neighbour from the sweep before.
void kernel(int m, int n, double A[n]) {
  for (int t = 0; t < m; t++)
    for (int i = 1; i < n - 1; i++)
      A[i] = (A[i - 1] + A[i] + A[i + 1]) / 3;
}
