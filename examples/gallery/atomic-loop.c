// The two loops cover different ranges. Fused, they can be printed
// as one loop with tests, or as three loops without any.
void kernel(int n, double A[n], double B[n + 3]) {
  for (int i = 0; i < n; i++)
    Early: A[i] = 2 * A[i];
  for (int i = 3; i < n + 3; i++)
    Late: B[i] = B[i] + A[i - 3];
}
