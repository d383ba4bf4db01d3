// The differences are independent, but the running sum is not.
// Splitting the loop would lose every d but the last, so expand it first.
void kernel(int n, double A[n], double B[n], double S[n + 1]) {
  for (int i = 0; i < n; i++) {
    double d;
    Difference: d = A[i] - B[i];
    Sum: S[i + 1] = S[i] + d * d;
  }
}
