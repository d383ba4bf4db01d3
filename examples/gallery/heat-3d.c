// Heat spreads through a cube. U keeps two time levels:
// step t reads level t % 2 and writes the other.
void kernel(int m, int n, double U[2][n][n][n]) {
  for (int t = 0; t < m; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          U[(t + 1) % 2][i][j][k] = 0.4 * U[t % 2][i][j][k]
            + 0.1 * (U[t % 2][i - 1][j][k] + U[t % 2][i + 1][j][k]
                   + U[t % 2][i][j - 1][k] + U[t % 2][i][j + 1][k]
                   + U[t % 2][i][j][k - 1] + U[t % 2][i][j][k + 1]);
}
