// Heat spreads along a rod. Row t + 1 holds the next moment,
// and each cell of it needs three cells of row t.
void kernel(int m, int n, double U[m + 1][n]) {
  for (int t = 0; t < m; t++)
    for (int i = 1; i < n - 1; i++)
      U[t + 1][i] = (U[t][i - 1] + 2 * U[t][i] + U[t][i + 1]) / 4;
}
