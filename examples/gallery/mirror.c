// Each cell adds its mirror image. The second half reads
// what the first half wrote, and nothing else is shared.
void kernel(int n, double A[n]) {
  for (int i = 0; i < n; i++)
    A[i] = A[i] + A[n - 1 - i];
}
