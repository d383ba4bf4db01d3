// The pull of all bodies on each, along a line. The inner loop is a sum,
// so the lanes of a vector run along the outer one.
#include <math.h>

void kernel(int n, float x[n], float pull[n]) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) {
      float gap = x[j] - x[i];
      float square = gap * gap + 0.01f;
      Add: sum += gap / (square * sqrtf(square));
    }
    pull[i] = sum;
  }
}
