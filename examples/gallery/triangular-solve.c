// Solve L x = b. On entry x holds b.
// As soon as x[j] is known, every later row could subtract its share.
void kernel(int n, double L[n][n], double x[n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      Subtract: x[i] -= L[i][j] * x[j];
    Divide: x[i] /= L[i][i];
  }
}
