// A layer of a neural network. Both operands are read along rows, so no loop
// suits vectors until one of them is packed across.
void kernel(int n, int m, int p, float x[n][p], float w[m][p], float b[m], float y[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = b[j];
      for (int k = 0; k < p; k++)
        Add: sum += x[i][k] * w[j][k];
      y[i][j] = sum > 0 ? sum : 0;
    }
}
