// Scale and Add work on the same cells. Clear has nothing to do with either.
void kernel(int n, double A[n], double B[n], double C[n]) {
  for (int i = 0; i < n; i++)
    Scale: A[i] = 2 * A[i];
  for (int i = 0; i < n; i++)
    Clear: C[i] = 0;
  for (int i = 0; i < n; i++)
    Add: B[i] = B[i] + A[i];
}
