// Count the paths through a grid that go only down or right.
// A cell waits for its upper and its left neighbour,
// so cells with the same i + j never wait for each other.
void kernel(int n, double P[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      P[i][j] = P[i - 1][j] + P[i][j - 1];
}
