// Each cell needs the one above it and to the right.
// Row by row, that cell is ready. Column by column, it is not.
// To repair the script, put `skew j by=i` first.
void kernel(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
}
