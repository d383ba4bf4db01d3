// Brighten an image. The coalesced loop runs m * n times,
// and finds i and j again by a division and a remainder.
void kernel(int m, int n, double P[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      P[i][j] = 1.25 * P[i][j];
}
