// First runs for remainder 0, Second for 0 and 1, Rest for 2 and 3.
void kernel(int n, double A[n], double B[n]) {
  for (int i = 0; i < n; i++)
    switch (i % 4) {
      case 0:
        First: A[i] = 1;
      case 1:
        Second: B[i] = A[i];
        break;
      default:
        Rest: B[i] = B[i - 2];
    }
}
