// Every iteration needs the sum so far.
// Another order of additions rounds differently, so you must ask for it.
void kernel(int n, double x[n], double y[n], double result[1]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  result[0] = sum;
}
