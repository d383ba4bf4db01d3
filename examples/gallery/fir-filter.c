#define TAPS 4

// Each output is a weighted sum of four inputs in a row.
void kernel(int n, double w[TAPS], double x[n + TAPS], double y[n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < TAPS; k++)
      y[i] += w[k] * x[i + k];
}
