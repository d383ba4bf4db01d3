// Slope needs B[i + 1], which a fused loop would not have made yet.
// After the shift, the first and last iterations lack a statement:
// `separate` gives them code of their own, in place of tests in the loop.
void kernel(int n, double A[n], double B[n], double C[n]) {
  for (int i = 0; i < n; i++)
    Square: B[i] = A[i] * A[i];
  for (int i = 0; i < n - 1; i++)
    Slope: C[i] = B[i + 1] - B[i];
}
