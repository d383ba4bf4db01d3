// The product of two polynomials: term i times term j adds to term i + j.
// In the basis (i + j, i), the outer loop is parallel.
void kernel(int m, int n, double a[m], double b[n], double c[m + n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      c[i + j] += a[i] * b[j];
}
