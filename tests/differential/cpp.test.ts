/** C++ kernels keep their results under steps, compile under both compilers, and are refused where they must be. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { asComparison, checkCppCases, cppPrelude } from "./cpp-cases.js";
import { compareAll, rewrite } from "./harness.js";

const reverses = /reverses|dependence/;
const rows = `std::vector<std::vector<double>> x, y;
  for (int i = 0; i < n; i++) x.emplace_back(A + i * n, A + i * n + n), y.emplace_back(B + i * n, B + i * n + n);`;
const saveRows = `for (auto &row : x) A = std::copy(row.begin(), row.end(), A);
  for (auto &row : y) B = std::copy(row.begin(), row.end(), B);`;

test("containers", () =>
  checkCppCases({
    "a product of flat vectors": {
      code: `void run(std::vector<double> &c, const std::vector<double> &a, const std::vector<double> &b, int n) {
        for (int i = 0; i < n; ++i)
          for (int j = 0; j < n; ++j) {
            double sum{0};
            for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
          } }`,
      call: "run(a, b, b, n);",
      scripts: ["tile i j size=4,4; parallel ti", "auto", "pack b at=i; parallel i", "vectorize j width=4"],
      contains: /&a != \(const void \*\)&c/,
    },
    "a product of nested vectors, with references to a row and to an element": {
      code: `using Matrix = std::vector<std::vector<double>>;
      void run(Matrix &c, const Matrix &a, const Matrix &b) {
        const std::size_t n = a.size(), m = b[0].size();
        for (std::size_t i = 0; i < n; ++i) {
          const auto &row = a[i];
          for (std::size_t j = 0; j < m; ++j) {
            double &cell = c[i][j];
            for (std::size_t k = 0; k < row.size(); ++k) cell += row[k] * b[k][j];
          } } }`,
      call: `${rows} run(x, y, y); ${saveRows}`,
      scripts: ["interchange j k", "auto", "pack b at=i", "promote k", "unroll j factor=2"],
    },
    "rows of different lengths": {
      code: `void run(std::vector<std::vector<double>> &x) {
        for (size_t i = 0; i < x.size(); i++) for (size_t j = 0; j < x[i].size(); j++) x[i][j] += j; }`,
      call: `${rows} if (n > 4) x[1].pop_back(); run(x); ${saveRows}`,
      scripts: ["interchange i j"],
      fallsBack: true,
    },
    "a vector that is a row of the matrix": {
      code: `void run(std::vector<std::vector<double>> &x, const std::vector<double> &v, const double &s, int n) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[i][j] += s * v[j]; }`,
      call: `${rows} run(x, b, 2, n); run(x, x[1], 2, n); run(x, b, x[1][0], n); ${saveRows}`,
      scripts: ["reverse i"],
      fallsBack: true,
    },
    "a matrix that is a plane of the cube": {
      code: `using Plane = std::vector<std::vector<double>>;
      void run(std::vector<Plane> &t, const Plane &m, int n) {
        for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) for (int i = 0; i < 3; i++) t[i][j][k] += m[j][k]; }`,
      call: `${rows} std::vector<Plane> t(3, x); run(t, t[1], n); x = t[2]; ${saveRows}`,
      scripts: ["promote i", "auto"],
      refused: { "pack m": /`m`/ },
    },
    "bounds that a nested vector holds": {
      code: `void run(const std::vector<std::vector<int>> &v, std::vector<double> &a, int k) {
        const auto &row = v[k];
        for (int i = 0; i < v[0][2]; i++) { int r = 1; for (int j = 0; j < v[r][1] + row[0]; j++) a[i * 20 + j] += j; } }`,
      call: "run({{1, 2, 3}, {n, 4}}, a, 0);",
      scripts: ["unroll i factor=2", "auto"],
      fallsBack: true,
    },
    "range-based loops": {
      code: `void run(std::vector<std::vector<double>> &x, std::span<double> s, const std::vector<double> &w) {
        for (auto &row : x) for (double &cell : row) { if (cell > 0) cell *= 2; cell -= 1; }
        for (auto &out : s) for (double weight : w) out += weight; }`,
      call: `${rows} run(x, std::span(a).first(n), b); ${saveRows}`,
      scripts: [
        "interchange row cell",
        "auto",
        "parallel out",
        "tile row size=2; unroll cell factor=2",
        "vectorize out width=4",
      ],
      contains: /x\[row\]\[cell\] -= 1/,
    },
    strings: {
      code: `int run(const std::string &s, std::string_view t) {
        std::vector<std::vector<int>> d(s.length() + 1, std::vector<int>(t.size() + 1));
        for (size_t i = 1; i <= s.length(); i++)
          for (size_t j = 1; j <= t.size(); j++)
            d[i][j] = s[i - 1] == t[j - 1] ? d[i - 1][j - 1] + 1 : std::max(d[i - 1][j], d[i][j - 1]);
        return d.back().back(); }`,
      call: `*A = run(std::string("polyhedral playground").substr(n), "a dry plain of loops");`,
      scripts: ["tile i j size=4,4", "wavefront i j"],
    },
    "a histogram, whose subscripts have no bounds": {
      code: `void run(std::vector<int> &h, const std::vector<int> &key, std::vector<double> &out) {
        for (size_t i = 0; i < out.size(); i++) out[i] = h[key[i]]; }`,
      call: "std::vector<int> h{3, 1, 4}, key(400, n % 3); run(h, key, a);",
      scripts: ["parallel i"],
    },
    "arrays, also of a loop's own": {
      code: `constexpr int Size = 6;
      using Block = std::array<std::array<double, Size>, Size>;
      void run(Block &x, const double (&y)[Size][Size], std::vector<std::array<double, 2>> &p) {
        for (unsigned i = 0; i < x.size(); ++i) {
          std::array<double, 2> pair{};
          double more[2] = {1, y[i][0]};
          for (unsigned j = 0; j < x[i].size(); ++j) { pair[j % 2] += y[j][i]; x[i][j] = more[j % 2]; }
          p[i][0] = pair[0] - pair[1];
        } }`,
      call: `Block x{}; std::vector<std::array<double, 2>> p(6); run(x, *(double (*)[6][6])A, p);
        std::memcpy(B, &x, sizeof x); std::memcpy(A, p.data(), 96);`,
      scripts: ["parallel i", "reverse i", "auto"],
    },
    "structures, `data()` and `unique_ptr`": {
      cannotRun: /`bodies` cannot be run/,
      code: `struct Body { double x, v; double energy() const { return 0.5 * v * v; } };
      void run(std::vector<Body> &bodies, std::vector<double> &e, std::unique_ptr<double[]> &u, std::span<double> w, int n) {
        double *out = e.data();
        for (int i = 0; i < n; i++) {
          Body &body = bodies[i];
          const Body old{body.x, body.v};
          body.x += old.v;
          out[i] = bodies[i].energy() + u[i] + w.back();
        } }`,
      call: `std::vector<Body> bodies((Body *)A, (Body *)A + n); auto u = std::make_unique<double[]>(n);
        run(bodies, b, u, a, n); std::memcpy(A, bodies.data(), 16 * n);`,
      scripts: ["reverse i"],
      fallsBack: true,
    },
  }));

test("the library's functions", () =>
  checkCppCases({
    "extrema with iterators of each width": {
      code: `void run(std::vector<double> &a, const std::vector<double> &b, long n) {
        using namespace std;
        for (long i = 0; i < n; i++)
          for (size_t j = 0; j < min<size_t>(n, 9); j++)
            a[i * 20 + j] = max({b[min(i + 1, n - 1)], b[max(j, size_t{3})], clamp(b[j], -0.5, 0.5)}); }`,
      call: "run(a, b, n);",
      scripts: [
        "tile i j size=4,4",
        "skew j by=i factor=1",
        "unroll i factor=2; unroll j factor=2",
        "vectorize j width=2",
      ],
    },
    "overloads of <cmath>": {
      code: `void run(std::vector<double> &a, const std::vector<float> &f, int n) {
        for (int i = 0; i < n; i++) {
          auto root = std::sqrt(std::abs(f[i]));
          auto other = sqrt(fabs(f[i]));
          a[i] = root + other + std::pow(f[i], 2) + std::abs(i - 3) + std::fmax(f[i], 0.1f);
        } }`,
      call: "run(a, std::vector<float>(B, B + n), n);",
      scripts: ["reverse i", "vectorize i width=4", "expand root; expand other; distribute i"],
    },
    "a maximum, and a sum behind a reference": {
      code: `void run(const std::vector<int> &v, long &total, double *out) {
        auto best = std::numeric_limits<int>::min();
        for (std::size_t i = 0; i < v.size(); ++i) { best = std::max(best, v[i]); total += v[i]; }
        *out = best; }`,
      call: "std::vector<int> v(n * 9); for (int i = 0; i < n; i++) v[i] = A[i] * 99; long t = 0; run(v, t, A); *B = t;",
      scripts: ["tile i size=4", "auto"],
    },
    "a transposition by `swap`": {
      code: `void run(std::vector<double> &a, int n) {
        for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) std::swap(a[i * n + j], a[j * n + i]); }`,
      call: "run(a, n);",
      scripts: ["tile i j size=4,4", "parallel i", "auto"],
    },
    "swaps that pass a value along": {
      code: "void run(double *a, int n) { for (int i = 0; i < n; i++) std::swap(a[i], a[i + 1]); }",
      call: "run(A, n);",
      refused: { "reverse i": reverses },
    },
  }));

const product = (type: string, at: (m: string, i: string, j: string) => string) =>
  `void run(${type} &c, const ${type} &a, int n) {
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
      ${at("c", "i", "j")} += ${at("a", "i", "k")} * ${at("a", "k", "j")}; }`;
const called = (m: string, i: string, j: string) => `${m}(${i}, ${j})`;
const subscripted = (m: string, i: string, j: string) => `${m}[${i}][${j}]`;
const products = ["interchange j k", "auto", "vectorize j width=4", "pack a at=i"];

test("classes", () =>
  checkCppCases({
    "private members without getters, and assertions": {
      code: `class Mat {
        std::size_t rows_, cols_; std::vector<double> cells_;
        std::size_t index(std::size_t i, std::size_t j) const { return i * cols_ + j; }
       public:
        Mat(int n, const double *from) : rows_(n), cols_(n), cells_(from, from + n * n) {}
        double &operator()(std::size_t i, std::size_t j) { assert(i < rows_ && j < cols_); return cells_[index(i, j)]; }
        double operator()(std::size_t i, std::size_t j) const;
        void save(double *to) const { std::copy(cells_.begin(), cells_.end(), to); }
      };
      ${product("Mat", called)}
      inline double Mat::operator()(std::size_t i, std::size_t j) const { return cells_[index(i, j)]; }`,
      call: "Mat c(n, A), x(n, B), one(1, A), none(0, A); run(c, x, n); c.save(A);",
      scripts: products,
    },
    "a private stride of one row, and of none": {
      code: `class Mat { int n_; std::vector<double> cells_;
       public:
        Mat(int n) : n_(n), cells_(n * n, 2) {}
        double &operator()(int i, int j) { return cells_[i * n_ + j]; }
        const double &operator()(int i, int j) const { return cells_[i * n_ + j]; } };
      ${product("Mat", called)}`,
      call: "for (int k = 0; k < 3; k++) { Mat c(k), x(k); run(c, x, k); if (k) A[k] = c(0, 0); }",
      scripts: ["interchange j k"],
      fallsBack: true,
    },
    "a class template in a namespace, whose `[]` gives a row": {
      code: `namespace lib { template <class T> class View {
        T *data_; int stride_;
       public:
        View(T *data, int stride) : data_(data), stride_(stride) {}
        T *operator[](int i) { return data_ + i * stride_; }
        const T *operator[](int i) const { return data_ + i * stride_; } }; }
      ${product("lib::View<double>", subscripted)}`,
      call: "lib::View<double> c(A, n), x(B, n + 1); run(c, x, n);",
      scripts: products,
    },
    "three private strides, subscripts from 1, a named offset and a trailing type": {
      code: `template <class T> class Cube { long ny, nz; std::vector<T> d;
       public:
        using reference = T &;
        Cube(int n, T v) : ny{n}, nz{n + 1}, d(n * n * (n + 1), v) { d[1] = 7; }
        [[nodiscard]] auto operator()(int i, int j, int k) noexcept -> reference {
          const long row = (i - 1) * ny + j - 1;
          return d[row * nz + k - 1]; } };
      void run(Cube<double> &x, Cube<double> &y, int n) {
        for (int k = 1; k <= n; k++) for (int j = 1; j <= n; j++) for (int i = 1; i <= n; i++) x(i, j, k) += y(k, j, i) * i; }`,
      call: "Cube<double> x(n, *A), y(n, *B); run(x, y, n); for (int i = 1; i <= n; i++) A[i] = x(i, 1, n + 1 - i);",
      scripts: ["interchange k i", "auto"],
    },
    "a private border round the cells": {
      code: `class Field { int n_; double *p_; static constexpr double Rate = 0.25;
       public:
        Field(int n, double *p) : n_(n), p_(p) {}
        static int Made;
        double &at(int i, int j) { return p_[(i + 1) * (n_ + 2) + j + 1]; } };
      int Field::Made = 0;
      void run(Field &u, Field &v, int n) {
        for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) u.at(i, j) = v.at(i - 1, j) + v.at(i, j + 1); }`,
      call: "Field u(n, A), v(n, B), w(n, A + 1); run(u, v, n); run(u, w, n);",
      scripts: ["interchange j i"],
      fallsBack: true,
    },
    "views that overlap": {
      code: `struct View { double *p; int n; double &operator()(int i, int j) const { return p[j * n + i]; } };
      ${product("View", called)}`,
      call: "View c{A, n}, x{A + 1, n}, y{B, n}; run(c, x, n); run(c, y, n);",
      scripts: ["interchange j k", "auto"],
      fallsBack: true,
    },
    "a private nested vector": {
      code: `class Mat { std::vector<std::vector<double>> m;
       public:
        Mat(int n, double v) : m(n, std::vector<double>(n, v)) { m[1][0] = 3; }
        std::vector<double> &operator[](int i) { return m[i]; }
        const std::vector<double> &operator[](int i) const { return m[i]; } };
      ${product("Mat", subscripted)}`,
      call: "Mat c(n, *A), x(n, *B); run(c, x, n); for (int i = 0; i < n; i++) A[i] = c[i][n - 1 - i];",
      scripts: ["interchange j k", "auto"],
    },
    "a member function, defined outside its class": {
      code: `struct Base { protected: double dt = 0.25; };
      class Heat : Base { int nx_, ny_; std::vector<double> &u_; std::vector<double> next_; static constexpr int Halo = 1;
        int at(int i, int j) const { return i * ny_ + j; }
       public:
        double total = 0;
        Heat(int n, std::vector<double> &u) : nx_(n), ny_(n + 2), u_(u), next_(u) {}
        void run(); };
      void Heat::run() {
        for (int i = Halo; i < nx_ - Halo; i++)
          for (int j = Halo; j < this->ny_ - Halo; j++) {
            next_[at(i, j)] = u_[at(i, j)] + dt * (u_[at(i - 1, j)] + u_[at(i, j + 1)]);
            total += next_[at(i, j)];
          }
        u_.swap(next_); }`,
      call: "Heat heat(n, a); heat.run(); *A = heat.total;",
      scripts: ["distribute j", "auto", "promote j"],
      refused: { "interchange i j": reverses },
    },
    "a pointer to an object that may be null": {
      code: `struct Field { std::vector<double> v; int step; };
      void run(Field *f, int n) { for (int i = 0; i < n; i++) f->v[i] += f->step + f->v.size(); }`,
      call: "Field f{a, 2}; run(&f, n); run(nullptr, 0); a = f.v;",
      scripts: ["reverse i", "pack f_v"],
    },
    "a member that the loop overwrites through a pointer": {
      code: `struct Box { int n; std::vector<double> v; void run(int *p) { for (int i = 0; i < n; i++) { v[i] = i; *p = 3; } } };`,
      call: "Box box{n, a}; int other; box.run(&other); box.v[4] = 0; box.run(&box.n); a = box.v;",
      scripts: ["distribute i"],
      fallsBack: true,
    },
  }));

test("templates", () =>
  checkCppCases({
    "any type of number, and a class in its place": {
      code: `struct Twice { double x = 0; Twice() = default; Twice(double v) : x(v) {}
        Twice &operator+=(Twice o) { x = 2 * x + o.x; return *this; } };
      template <typename T> void run(std::vector<T> &out, const T *in, int n) {
        for (int i = 0; i < n; i++) { T sum{}; for (int j = 0; j < n; j++) sum += in[j * n + i]; out[i] += sum; } }`,
      call: `run(a, B, n);
        std::vector<unsigned char> bytes(n); run(bytes, (unsigned char *)B, n); std::copy(bytes.begin(), bytes.end(), A);
        std::vector<Twice> odd(n), in(B, B + n * n); run(odd, in.data(), n); B[0] = odd[1].x;`,
      scripts: ["expand sum; distribute i", "auto", "pack in at=i; parallel i"],
      contains: /if constexpr/,
      fallsBack: true,
    },
    "sizes, in a member of a class template": {
      code: `template <class T, std::size_t N> struct Square {
        std::array<T, N * N> cells;
        T &operator()(std::size_t i, std::size_t j) { return cells[i * N + j]; }
        void run(Square &other, T scale) {
          constexpr std::size_t last = N - 1;
          for (std::size_t i = 0; i < N; i++)
            for (std::size_t j = 0; j < N; j++) { auto x = other(j, last - i) * scale; (*this)(i, j) = std::max<T>(x, 0) + std::abs(x); }
        } };`,
      call: "((Square<double, 5> *)A)->run(*(Square<double, 5> *)B, 3); ((Square<short, 3> *)(A + 99))->run(*(Square<short, 3> *)B, 3);",
      scripts: ["interchange i j", "auto", "tile i j size=2,2"],
    },
    "a type that may be that of the bound": {
      code: `template <class T> void run(T *x, const int *count) { for (int i = 0; i < *count; i++) x[i] = 1; }`,
      call: "int x[9] = {0, 0, 7}; run(x, x + 2); std::copy(x, x + 9, A); run(B, &n);",
      scripts: ["reverse i"],
      fallsBack: true,
    },
    "a type that counts the loop": {
      code: "template <class Index> void run(double *x, Index n) { for (Index i = 0; i < n; ++i) x[i] += i; }",
      call: "run(A, n); run(B, (unsigned long)n);",
      scripts: ["reverse i"],
      fallsBack: true,
    },
  }));

test("what is passed over", () =>
  checkCppCases({
    "a nest among lambdas, exceptions and raw strings": {
      code: `namespace lib { constexpr double Gain = 1'000.5; int Count = 7; inline double half(double x) { x /= 2; return x; } }
      void run(std::vector<double> &a, int n) {
        const char *text = R"x(for ( /* " ) )x";
        int shift = 0, i = -1;
        auto bump = [&] { shift += text[0] == 'f'; };
        try {
          bump();
          std::vector<double> t(a);
          for (i = 0; i < n and i < lib::Count; i++) a[i] = lib::half(t[i + shift]) * lib::Gain;
          if (n > 3) throw n;
          i = 0;
        } catch (int) { a[99] = 1; }
        a[100] = i; }`,
      call: "run(a, n);",
      scripts: ["reverse i"],
      contains: /R"x\(for \( \/\* " \) \)x"/,
    },
    "a name that an unread declaration hides": {
      code: `struct Odd { double *p; double &operator[](int i) { if (i) i = 0; return p[i]; } };
      void run(double *x, int n) { { auto [x] = std::array{Odd{::new double}}; for (int i = 0; i < n; i++) x[i] = i; } }`,
      call: "",
      refused: { "reverse i": /structured bindings/ },
    },
    "a reference whose row changes": {
      code: `void run(double *x, int n) {
        for (int i = 0; i < n; i++) { double *p = x + i; double &cell = p[1]; p += 20; cell += *p; } }`,
      call: "run(A, n);",
      scripts: ["unroll i factor=2"],
      refused: { "reverse i": reverses },
    },
    "at()": {
      code: "void run(std::vector<double> &a) { for (int i = 0; i < 500; i++) a.at(i) = 1; }",
      call: "",
      refused: { "reverse i": /`at` may throw/ },
    },
    "a destructor": {
      code: `struct Note { double *p; ~Note() { *p = 2 * *p + 1; } };
      void run(double *x, int n) { for (int i = 0; i < n; i++) { Note note{x}; x[i + 1] = x[0]; } }`,
      call: "",
      refused: { "reverse i": /destructor/ },
    },
    "an overloaded operator": {
      code: `struct Num { double x; }; void operator+=(Num &a, const Num &b);
      void run(Num *x, int n) { for (int i = 0; i < n; i++) x[i] += x[i]; }`,
      call: "",
      refused: { "reverse i": /Expected a number for `\+`/ },
    },
    "a call that may resize": {
      code: "void Grow(); void run(std::vector<double> &a) { for (size_t i = 0; i < a.size(); i++) { a[i] = 1; Grow(); } }",
      call: "",
      refused: { "unroll i factor=2": /may do anything/ },
    },
    "a virtual accessor": {
      code: `struct Row { double *p; virtual double &operator[](int i) { return p[i]; } };
      void run(Row &r, int n) { for (int i = 0; i < n; i++) r[i] = i; }`,
      call: "",
      refused: { "reverse i": /virtual/ },
    },
    "a specialised class": {
      code: `template <class T> struct Row { T *p; T &operator[](int i) { return p[i]; } };
      template <> double &Row<double>::operator[](int) { return *p; }
      void run(Row<double> &r, int n) { for (int i = 0; i < n; i++) r[i] = i; }`,
      call: "",
      refused: { "reverse i": /does not know/ },
    },
    "a `max` of the author's": {
      code: `int Calls; namespace lib { inline int max(int a, int) { return a + Calls++; } }
      void run(double *x, int n) { using lib::max; for (int i = 0; i < n; i++) x[i] = max(i, 0); }`,
      call: "",
      refused: { "reverse i": reverses },
    },
    "vector<bool>": {
      code: "void run(std::vector<bool> &v) { for (auto bit : v) bit = true; }",
      call: "",
      refused: { "": /share words/ },
    },
  }));

const otherBuilds: Record<string, [code: string, call: string]> = {
  "an accessor that an #if chooses": [
    `struct Grid { double *p; double &operator()(int i) {
#ifdef OTHER
      return p[i / 2];
#else
      return p[i];
#endif
    } };
    void run(Grid g, int n) { for (int i = 0; i < n; i++) g(i) = i; }`,
    "run({A}, n);",
  ],
  "a length that a macro gives": [
    `#ifdef OTHER
#define LENGTH 9
#else
#define LENGTH 4
#endif
    std::array<double, LENGTH> Cells;
    void run(double *x) { for (size_t i = 0; i < Cells.size(); i++) x[i] = i; }`,
    "run(A);",
  ],
  "a constant that an #if chooses": [
    `namespace lib {
#ifdef OTHER
    constexpr int Step = 0;
#else
    constexpr int Step = 1;
#endif
    constexpr int Twice = 2 * Step; }
    void run(double *x, int n) { for (int i = 0; i < n; i++) x[lib::Twice * i] = i; }`,
    "run(A, n);",
  ],
  "a class that an #if chooses": [
    `struct Odd { double *p; double &operator[](int) { return *p; } };
#ifdef OTHER
    using Row = Odd;
#else
    using Row = double *;
#endif
    void run(Row x, int n) { for (int i = 0; i < n; i++) x[i] = i; }`,
    "run(Row{A}, n);",
  ],
};

test("the output is right in another build of the file", async () => {
  const comparisons = [];
  for (const [code, call] of Object.values(otherBuilds)) {
    const source = `${cppPrelude}${code}\nextern "C" void kernel(int n, double *A) { ${call} }\n`;
    const after = await rewrite({ source, name: "kernel.cpp", function: "run", steps: "reverse i" });
    comparisons.push({ ...asComparison(source, after), prelude: "#define OTHER" });
  }
  assert.deepEqual(compareAll(comparisons), ["", "", "", ""]);
});
