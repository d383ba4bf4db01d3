// Each table lists names that share a header and a type. A type is one letter, and a function's is its
// result's followed by its parameters':
//     v void    b _Bool    i int    u unsigned    l long    z size_t    f float    d double    D long double
//     p void *    P const void *    s char *    S const char *    ? unknown    . more arguments
// In <math.h>, r is the function's own floating type, by its suffix.
#include "frontend/c/library.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "frontend/c/types.h"

namespace polyplay::frontend {
namespace {

struct Functions {
  const char* header;
  std::string_view signature;
  CallEffect effect;
  std::string_view names;
};

using enum CallEffect;

constexpr Functions kFunctions[] = {
    {"math.h", "rr", kNone,
     "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor log log10 "
     "log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc j0 j1 y0 y1"},
    {"math.h", "rrr", kNone, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"},
    {"math.h", "rrrr", kNone, "fma"},
    {"math.h", "rri", kNone, "ldexp scalbn"},
    {"math.h", "ir", kNone, "ilogb"},
    {"math.h", "lr", kNone, "lrint lround llrint llround"},
    {"math.h", "rr", kAnything, "lgamma"},  // It sets `signgam`.
    {"math.h", "rr.", kUsesArguments, "frexp modf"},
    {"math.h", "rrr.", kUsesArguments, "remquo"},
    {"math.h", "vr.", kUsesArguments, "sincos"},
    {"math.h", "i.", kNone,
     "isnan isinf isfinite isnormal signbit fpclassify isgreater isgreaterequal isless islessequal "
     "islessgreater isunordered"},
    {"complex.h", "d.", kNone, "creal cimag cabs carg"},
    {"complex.h", "f.", kNone, "crealf cimagf cabsf cargf"},
    {"complex.h", "D.", kNone, "creall cimagl cabsl cargl"},
    {"complex.h", "?.", kNone,
     "conj conjf conjl cproj cprojf cprojl CMPLX CMPLXF CMPLXL cexp cexpf cexpl csqrt csqrtf csqrtl cpow "
     "cpowf cpowl clog clogf clogl csin csinf csinl ccos ccosf ccosl ctan ctanf ctanl csinh csinhf ccosh "
     "ccoshf ctanh ctanhf"},
    {"stdlib.h", "ii", kNone, "abs"},
    {"stdlib.h", "ll", kNone, "labs llabs"},
    {"stdlib.h", "v", kAnything, "abort"},
    {"stdlib.h", "vi", kAnything, "exit _Exit quick_exit"},
    {"stdlib.h", "pz", kAnything, "malloc"},
    {"stdlib.h", "pzz", kAnything, "calloc aligned_alloc"},
    {"stdlib.h", "ppz", kAnything, "realloc"},
    {"stdlib.h", "vp", kAnything, "free"},
    {"stdlib.h", "i", kAnything, "rand"},
    {"stdlib.h", "l", kAnything, "random lrand48"},
    {"stdlib.h", "d", kAnything, "drand48"},
    {"stdlib.h", "v.", kAnything, "srand srandom srand48 qsort"},
    {"stdlib.h", "iS", kReadsArguments, "atoi"},
    {"stdlib.h", "lS", kReadsArguments, "atol atoll"},
    {"stdlib.h", "dS", kReadsArguments, "atof"},
    {"stdlib.h", "lS.", kAnything, "strtol strtoll"},
    {"stdlib.h", "zS.", kAnything, "strtoul strtoull"},
    {"stdlib.h", "dS.", kAnything, "strtod"},
    {"stdlib.h", "sS", kAnything, "getenv"},
    {"stdlib.h", "i.", kAnything, "posix_memalign system"},
    {"string.h", "ppiz", kUsesArguments, "memset"},
    {"string.h", "ppPz", kUsesArguments, "memcpy memmove"},
    {"string.h", "iPPz", kReadsArguments, "memcmp"},
    {"string.h", "pPiz", kReadsArguments, "memchr"},
    {"string.h", "zS", kReadsArguments, "strlen"},
    {"string.h", "iSS", kReadsArguments, "strcmp"},
    {"string.h", "iSSz", kReadsArguments, "strncmp"},
    {"string.h", "sSi", kReadsArguments, "strchr strrchr"},
    {"string.h", "sSS", kReadsArguments, "strstr"},
    {"string.h", "ssS", kUsesArguments, "strcpy strcat"},
    {"string.h", "ssSz", kUsesArguments, "strncpy strncat"},
    {"ctype.h", "ii", kNone, "isalnum isalpha isdigit islower isspace isupper isxdigit tolower toupper"},
    {"stdio.h", "i.", kAnything,
     "printf fprintf sprintf snprintf scanf fscanf sscanf puts fputs putchar fputc putc getchar fgetc getc "
     "fflush fclose fseek"},
    {"stdio.h", "z.", kAnything, "fread fwrite"},
    {"stdio.h", "p.", kAnything, "fopen fgets"},
    {"stdio.h", "vS", kAnything, "perror"},
    {"time.h", "l.", kAnything, "time clock"},
    {"assert.h", "v.", kAnything, "assert __assert_fail"},
    {"setjmp.h", "v.", kAnything, "longjmp"},
    {"omp.h", "i", kAnything, "omp_get_thread_num omp_get_num_threads omp_get_max_threads"},
    {"omp.h", "d", kAnything, "omp_get_wtime"},
    {"", "v", kAnything, "__builtin_trap __builtin_unreachable"},
    {"", "v.", kNone, "__builtin_prefetch __builtin_assume __pencil_assume"},
    {"", "lll", kNone, "__builtin_expect"},
    {"", "d", kNone, "__builtin_inf __builtin_huge_val"},
    {"", "f", kNone, "__builtin_inff __builtin_huge_valf"},
    {"", "d.", kNone, "__builtin_nan __builtin_nans"},
    {"", "f.", kNone, "__builtin_nanf __builtin_nansf"},
    {"", "D.", kNone, "__builtin_infl __builtin_huge_vall __builtin_nanl __builtin_nansl"},
    {"alloca.h", "pz", kAnything, "alloca"},
    {"", "iu", kNone, "__builtin_clz __builtin_ctz __builtin_popcount __builtin_parity"},
    {"", "iz", kNone,
     "__builtin_clzl __builtin_ctzl __builtin_popcountl __builtin_clzll __builtin_ctzll "
     "__builtin_popcountll"},
    {"", "uu", kNone, "__builtin_bswap32"},
    {"", "zz", kNone, "__builtin_bswap64"},
    {"", "i.", kNone, "__builtin_bswap16"},
    {"", "b.", kUsesArguments, "__builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow"},
};

constexpr std::string_view kNeverReturn =
    "abort exit _Exit quick_exit __assert_fail longjmp trap unreachable";

/// Those that touch no memory, or only their arguments', but report an error in `errno`.
constexpr std::string_view kSetErrno =
    "acos acosh asin asinh atan atan2 atanh cos cosh erf erfc exp exp10 exp2 expm1 fdim fma fmod hypot ilogb "
    "j0 j1 ldexp llrint llround log log10 log1p log2 logb lrint lround nextafter pow remainder remquo scalbn "
    "sin sincos sinh sqrt tan tanh tgamma y0 y1 cabs cabsf cabsl carg cargf cargl cexp cexpf cexpl csqrt "
    "csqrtf csqrtl cpow cpowf cpowl clog clogf clogl csin csinf csinl ccos ccosf ccosl ctan ctanf ctanl "
    "csinh csinhf ccosh ccoshf ctanh ctanhf atoi atol atoll atof";

struct Types {
  const char* header;
  int bits;  ///< 0 for a type whose inside is private.
  bool is_signed;
  std::string_view names;
};

constexpr Types kTypes[] = {
    {"stddef.h", 64, false, "size_t"},
    {"stddef.h", 64, true, "ptrdiff_t"},
    {"stddef.h", 32, true, "wchar_t"},
    {"stdint.h", 8, true, "int8_t int_least8_t int_fast8_t"},
    {"stdint.h", 8, false, "uint8_t uint_least8_t uint_fast8_t"},
    {"stdint.h", 16, true, "int16_t int_least16_t"},
    {"stdint.h", 16, false, "uint16_t uint_least16_t"},
    {"stdint.h", 32, true, "int32_t int_least32_t"},
    {"stdint.h", 32, false, "uint32_t uint_least32_t"},
    {"stdint.h", 64, true, "int64_t int_least64_t int_fast16_t int_fast32_t int_fast64_t intptr_t intmax_t"},
    {"stdint.h", 64, false,
     "uint64_t uint_least64_t uint_fast16_t uint_fast32_t uint_fast64_t uintptr_t uintmax_t"},
    {"sys/types.h", 64, true, "ssize_t off_t"},
    {"sys/types.h", 32, false, "uint"},
    {"time.h", 64, true, "time_t clock_t"},
    {"", 128, true, "__int128_t"},
    {"", 128, false, "__uint128_t"},
    {"stdbool.h", 1, false, "bool"},
    {"stdio.h", 0, false, "FILE"},
    {"stdarg.h", 0, false, "va_list"},
};

struct Constants {
  const char* header;
  char type;
  long long value;
  std::string_view names;
};

constexpr Constants kConstants[] = {
    {"stddef.h", 'p', 0, "NULL"},
    {"stdbool.h", 'i', 0, "false"},
    {"stdbool.h", 'i', 1, "true"},
    {"stdlib.h", 'i', 0, "EXIT_SUCCESS"},
    {"stdlib.h", 'i', 1, "EXIT_FAILURE"},
    {"stdlib.h", 'i', INT32_MAX, "RAND_MAX"},
    {"stdio.h", 'i', -1, "EOF"},
    {"time.h", 'l', 1'000'000, "CLOCKS_PER_SEC"},
    {"limits.h", 'i', 8, "CHAR_BIT"},
    {"limits.h", 'i', INT8_MIN, "CHAR_MIN SCHAR_MIN"},
    {"limits.h", 'i', INT8_MAX, "CHAR_MAX SCHAR_MAX"},
    {"limits.h", 'i', UINT8_MAX, "UCHAR_MAX"},
    {"limits.h", 'i', INT16_MIN, "SHRT_MIN"},
    {"limits.h", 'i', INT16_MAX, "SHRT_MAX"},
    {"limits.h", 'i', UINT16_MAX, "USHRT_MAX"},
    {"limits.h", 'i', INT32_MIN, "INT_MIN"},
    {"limits.h", 'i', INT32_MAX, "INT_MAX"},
    {"limits.h", 'u', UINT32_MAX, "UINT_MAX"},
    {"limits.h", 'l', INT64_MIN, "LONG_MIN LLONG_MIN"},
    {"limits.h", 'l', INT64_MAX, "LONG_MAX LLONG_MAX"},
    {"limits.h", 'z', -1, "ULONG_MAX ULLONG_MAX"},
    {"stdint.h", 'i', INT8_MIN, "INT8_MIN"},
    {"stdint.h", 'i', INT8_MAX, "INT8_MAX"},
    {"stdint.h", 'i', UINT8_MAX, "UINT8_MAX"},
    {"stdint.h", 'i', INT16_MIN, "INT16_MIN"},
    {"stdint.h", 'i', INT16_MAX, "INT16_MAX"},
    {"stdint.h", 'i', UINT16_MAX, "UINT16_MAX"},
    {"stdint.h", 'i', INT32_MIN, "INT32_MIN"},
    {"stdint.h", 'i', INT32_MAX, "INT32_MAX"},
    {"stdint.h", 'u', UINT32_MAX, "UINT32_MAX"},
    {"stdint.h", 'l', INT64_MIN, "INT64_MIN PTRDIFF_MIN"},
    {"stdint.h", 'l', INT64_MAX, "INT64_MAX PTRDIFF_MAX"},
    {"stdint.h", 'z', -1, "UINT64_MAX SIZE_MAX"},
    {"math.h", 'd', 0,
     "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 "
     "HUGE_VAL"},
    {"math.h", 'f', 0, "INFINITY NAN HUGE_VALF"},
    {"complex.h", '?', 0, "_Complex_I"},
    {"float.h", 'd', 0, "DBL_MAX DBL_MIN DBL_EPSILON"},
    {"float.h", 'f', 0, "FLT_MAX FLT_MIN FLT_EPSILON"},
    {"", 'S', 0, "__func__ __FUNCTION__ __PRETTY_FUNCTION__ __FILE__ __DATE__ __TIME__"},
};

constexpr std::string_view kStreams = "stdin stdout stderr";

bool lists(std::string_view names, std::string_view name) {
  if (name.empty()) return false;
  for (size_t at = names.find(name); at != std::string_view::npos; at = names.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) return true;
  }
  return false;
}

/// The row of a table that lists the name. Each table has a row type, and so an index, of its own.
template <class Row, size_t Size>
const Row* find_row(const Row (&table)[Size], std::string_view name) {
  static const auto kIndex = [&] {
    std::map<std::string_view, const Row*> index;
    for (const Row& row : table) {
      for (size_t at = 0; at < row.names.size();) {
        const size_t end = std::min(row.names.find(' ', at), row.names.size());
        index[row.names.substr(at, end - at)] = &row;
        at = end + 1;
      }
    }
    return index;
  }();
  const auto found = kIndex.find(name);
  return found == kIndex.end() ? nullptr : found->second;
}

TypePtr type_of(char letter) {
  switch (letter) {
    case 'v':
      return void_type();
    case 'b':
      return bool_type();
    case 'i':
    case 'u':
      return integer_type(32, letter == 'i');
    case 'l':
    case 'z':
      return integer_type(64, letter == 'l');
    case 'f':
      return floating_type(32);
    case 'd':
      return floating_type(64);
    case 'D':
      return floating_type(128);
    case 'p':
    case 'P':
      return pointer_to(qualified(void_type(), {letter == 'P'}));
    case 's':
    case 'S':
      return pointer_to(qualified(integer_type(8, true, "char"), {letter == 'S'}));
    default:
      return unknown_type();
  }
}

/// The function's row, and the letter that `r` stands for.
std::pair<const Functions*, char> find_function(std::string_view name) {
  if (const Functions* row = find_row(kFunctions, name)) return {row, 'd'};
  if (!name.ends_with('f') && !name.ends_with('l')) return {};
  const Functions* row = find_row(kFunctions, name.substr(0, name.size() - 1));
  if (!row || row->signature.find('r') == std::string_view::npos) return {};
  return {row, name.back() == 'f' ? 'f' : 'D'};
}

}  // namespace

std::optional<LibraryFunction> library_function(std::string_view name) {
  const std::string_view plain = name.starts_with("__builtin_") ? name.substr(10) : name;
  const auto [row, real] = find_function(find_row(kFunctions, name) ? name : plain);
  if (!row) return {};
  std::vector<TypePtr> types;
  for (const char letter : row->signature) {
    if (letter != '.') types.push_back(type_of(letter == 'r' ? real : letter));
  }
  return LibraryFunction{
      function_returning(types[0], {types.begin() + 1, types.end()}, row->signature.ends_with('.')),
      row->effect, !lists(kNeverReturn, plain),
      lists(kSetErrno, real == 'd' ? plain : plain.substr(0, plain.size() - 1))};
}

bool can_be(const LibraryFunction& known, const Type& declared) {
  // Old code declares `int` for `size_t`, and `()` for any parameters.
  const auto is_like = [](const TypePtr& a, const TypePtr& b) {
    if (a->kind == Type::kUnknown || b->kind == Type::kUnknown) return true;
    return a->is_integer() ? b->is_integer() : a->kind == b->kind && a->bits == b->bits;
  };
  const std::vector<TypePtr>& wanted = known.type->parameters;
  const std::vector<TypePtr>& given = declared.parameters;
  if (!is_like(known.type->element, declared.element)) return false;
  if (given.empty()) return true;
  return (known.type->is_variadic ? given.size() >= wanted.size() : given.size() == wanted.size()) &&
         std::equal(wanted.begin(), wanted.end(), given.begin(), is_like);
}

TypePtr library_type(std::string_view name) {
  const Types* row = find_row(kTypes, name);
  if (!row) return nullptr;
  if (row->bits == 0) return unknown_type(std::string(name));
  return spelled_as(row->bits == 1 ? bool_type() : integer_type(row->bits, row->is_signed),
                    std::string(name));
}

TypePtr library_variable(std::string_view name) {
  if (name == "errno") return qualified(int_type(), {.is_volatile = true});
  return lists(kStreams, name) ? pointer_to(library_type("FILE")) : nullptr;
}

std::optional<Expr> library_constant(std::string_view name) {
  const Constants* row = find_row(kConstants, name);
  if (!row) return {};
  const TypePtr type = type_of(row->type);
  if (type->is_integer()) return Expr{.kind = Expr::kInteger, .type = type, .value = row->value};
  if (row->type != 'p') {
    return Expr{
        .kind = row->type == 'S' ? Expr::kString : Expr::kFloating, .type = type, .text = std::string(name)};
  }
  const auto zero = std::make_shared<const Expr>(Expr{.kind = Expr::kInteger, .type = int_type()});
  return Expr{.kind = Expr::kCast, .type = type, .operands = {zero}};
}

std::string library_header(std::string_view name) {
  if (const Functions* row = find_function(name).first) return row->header;
  if (const Types* row = find_row(kTypes, name)) return row->header;
  if (const Constants* row = find_row(kConstants, name)) return row->header;
  return lists(kStreams, name) ? "stdio.h" : "";
}

std::span<const std::pair<const char*, const char*>> helper_macros() {
  static constexpr std::pair<const char*, const char*> kHelpers[] = {
      {"min", "(a, b) ((a) < (b) ? (a) : (b))"},
      {"max", "(a, b) ((a) > (b) ? (a) : (b))"},
      {"MIN", "(a, b) ((a) < (b) ? (a) : (b))"},
      {"MAX", "(a, b) ((a) > (b) ? (a) : (b))"},
      {"floord", "(n, d) ((n) < 0 ? -((-(n) + (d) - 1) / (d)) : (n) / (d))"},
      {"ceild", "(n, d) ((n) < 0 ? -(-(n) / (d)) : ((n) + (d) - 1) / (d))"}};
  return kHelpers;
}

std::span<const std::string_view> predefined_macros() {
  static constexpr std::string_view kMacros[] = {"__STDC__=1",
                                                 "__STDC_VERSION__=201112L",
                                                 "__STDC_HOSTED__=1",
                                                 "__GNUC__=12",
                                                 "__LP64__=1",
                                                 "__CHAR_BIT__=8",
                                                 "__INT_MAX__=2147483647",
                                                 "__SIZE_TYPE__=unsigned long",
                                                 "__PTRDIFF_TYPE__=long",
                                                 "__linux__=1",
                                                 "__unix__=1",
                                                 "__x86_64__=1"};
  return kMacros;
}

}  // namespace polyplay::frontend
