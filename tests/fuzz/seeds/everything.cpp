#include <array>
#include <vector>

#include "a.h"
#if __cplusplus >= 201703L
#define UNUSED [[maybe_unused]]
#endif
namespace outer::inner {
constexpr int kSide = 1'0 * M;
const double kGain = 0.5;
enum Colour : int { kRed, kBlue = 4 };
using Rows = std::vector<std::vector<real>>;
struct Point {
  double x, y;
  double norm() const { return x * x + y * y; }
};
struct Base {
 protected:
  int count = 0;
  virtual void hook();
};
template <class T, int Width = kSide>
class Grid : public Base {
  std::size_t stride_;
  std::vector<T> cells_;
  friend void peek(Grid&);

 public:
  explicit Grid(int n) : stride_(n), cells_{} {}
  ~Grid() noexcept = default;
  auto size() const { return cells_.size(); }
  T& operator()(int i, int j) {
    assert(i >= 0);
    return cells_[i * stride_ + j];
  }
  T operator()(int i, int j) const;
  T* operator[](int i) { return cells_.data() + i * stride_; }
  void clear(T zero) {
    for (auto& cell : cells_) cell = zero + Width + count;
  }
};
template <class U, int W>
U Grid<U, W>::operator()(int i, int j) const {
  return cells_[i * stride_ + j];
}
template <typename T>
T twice(T x) {
  return 2 * x;
}
template <>
float twice(float x) {
  return x + x;
}
}  // namespace outer::inner
namespace oi = outer::inner;
using namespace std;
using oi::Rows;
extern "C" {
double table[8][N];
int width(int);
}
static void bump(double& x, const int& by) {
  x += by;
  x *= 2;
}

template <typename T, size_t K>
void smooth(array<array<T, K>, K>& a, span<const T> w) {
  for (size_t i = 0; i < a.size(); ++i) {
    T sum{};
    for (const auto& weight : w) sum += std::max<T>(weight, a[i][0]);
    a[i].back() = static_cast<T>(sum / T(K));
  }
}

DECLARE_FLAG(verbose) { return; }
int kernel(oi::Grid<double>& g, const oi::Grid<double>& h, Rows& rows, oi::Point* p, int n) {
  UNUSED const char* text = R"x(for ( /* " ) )x";
  auto lambda = [&](int k) {
    for (int i = 0; i < k; i++) n--;
  };
  auto [first, second] = std::pair{1, 2};
  try {
    for (int i = 0; i < min(n, oi::kSide) and i != oi::kBlue; i++) {
      auto& row = rows[i];
      double &cell = g(i, 0), pair[2] = {1, 2};
      for (size_t j = 0; j < row.size(); j++) swap(row[j], rows[j][i]);
      cell += h(i, 1) * oi::twice(p[i].norm()) + g[i][2] + std::sqrt(pair[i % 2]) * oi::kGain;
      bump(::table[i][0], n);
      if (auto k = width(i); k > 0) throw std::numeric_limits<int>::max();
    }
  } catch (...) {
    return -1;
  }
#pragma omp parallel for
  for (auto& row : rows)
    for (float x : row) p->x = sizeof(double) + x;
  if constexpr (sizeof(int) == 4)
    while (n--) delete new int{h.size() > 0};
  return 0;
}
