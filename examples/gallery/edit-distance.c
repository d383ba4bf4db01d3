#define MIN(x, y) ((x) < (y) ? (x) : (y))

// D[i][j] counts the edits that turn i letters of a into j letters of b.
// Row 0 and column 0 are filled in already.
void kernel(int m, int n, char a[m], char b[n], int D[m + 1][n + 1]) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      D[i][j] = MIN(D[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                    MIN(D[i - 1][j], D[i][j - 1]) + 1);
}
