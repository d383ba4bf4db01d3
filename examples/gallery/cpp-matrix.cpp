// polyplay reads operator(), and so sees that
// next(i, j) is row i and column j.
#include <vector>

class Grid {
 public:
  explicit Grid(int n) : n_(n), cells_(n * n) {}
  int side() const { return n_; }
  double &operator()(int i, int j) {
    return cells_[i * n_ + j];
  }
  double operator()(int i, int j) const {
    return cells_[i * n_ + j];
  }

 private:
  int n_;
  std::vector<double> cells_;
};

void blend(Grid &next, const Grid &now, int n) {
  for (int j = 0; j < n; ++j)
    for (int i = 1; i < n; ++i)
      next(i, j) = 0.5 * (next(i - 1, j) + now(i, j));
}
