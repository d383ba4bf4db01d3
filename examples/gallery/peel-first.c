// Iteration 0 doubles A[0], and every later one reads the new value.
void kernel(int n, double A[n]) {
  for (int i = 0; i < n; i++)
    A[i] = A[i] + A[0];
}
