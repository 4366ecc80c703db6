#include "miniapp/check/golden.hpp"

#include "miniapp/formula/parser.hpp"
#include "miniapp/kernels/kernels.hpp"

namespace miniapp::check {
namespace {

struct Row {
  Kernel kernel;
  const char* data;  // a pattern, or an integrand on [0.25, 3]
  Index batch;
  Index m;
  Index n;
  Index k;
  Digest digests[2][4];  // f32 and f64; pairwise, kahan, double and exact
  int points = 0;        // of a stencil, whose cube has side n
  std::size_t axis = 0;
};

// Sizes are ragged at every level of the order. ill_conditioned makes every certificate fail.
// clang-format off
constexpr Row rows[] = {
    {Kernel::integrate, "4 / (1 + x*x)", 1, 1, 1000003, 1,
     {{0xe44a2be95ea3130d, 0xed534e87f88b1470, 0xed534e87f88b1470, 0xed534e87f88b1470},
      {0x957d592b23c666df, 0x957d592b23c666df, 0x957d592b23c666df, 0x957d592b23c666df}}},
    {Kernel::integrate, "sin(1e9*x) + cos(40*x) * tan(x/2) + x^1.5 * log(x)", 1, 1, 20011, 1,
     {{0xbe632da052f4293b, 0xbe632da052f4293b, 0xbe632da052f4293b, 0xbe632da052f4293b},
      {0x3f51d2b17d578009, 0x3f51d2b17d578009, 0x3f51d2b17d578009, 0x3f51d2b17d578009}}},
    {Kernel::integrate, "fma(atan(x), tanh(x), -exp(-x^2)) / max(sqrt(x), abs(x - 2))", 1, 1, 20011, 1,
     {{0x1d1f9bb22651df32, 0x1d1f9bb22651df32, 0x1d1f9bb22651df32, 0x1d1f9bb22651df32},
      {0x4582d8bad7eac1cf, 0x4582d8bad7eac1cf, 0x4582d8bad7eac1cf, 0x4582d8bad7eac1cf}}},
    {Kernel::sum, "normal", 1, 1, 300007, 1,
     {{0x49cb2b519200bb21, 0x914e2d352366cbef, 0x914e2d352366cbef, 0x914e2d352366cbef},
      {0x6a625027c5eaf231, 0xfe8a1b293086261c, 0x4f2ea54528ae52d2, 0x4f2ea54528ae52d2}}},
    {Kernel::sum, "ill_conditioned", 1, 1, 100003, 1,
     {{0x9cd828f259830fef, 0x6d14a18b66979136, 0x8b0d4b6d81ef1ce2, 0x19f582e9353d8564},
      {0x665323b409a1d3e3, 0x67c7d9876c7ce633, 0x7959da7a2de7b1d6, 0x9abc62b74da439d9}}},
    {Kernel::sum, "subnormal", 1, 1, 1001, 1,
     {{0xdbac191fdcabd328, 0x35a69ed369e90084, 0x35a69ed369e90084, 0x35a69ed369e90084},
      {0xee3039f64fd5b671, 0x756bf52c336b2c9c, 0x756bf52c336b2c9c, 0x756bf52c336b2c9c}}},
    {Kernel::dot, "normal", 1, 1, 300007, 1,
     {{0x88946cbd2c29f349, 0x88946cbd2c29f349, 0x88946cbd2c29f349, 0x88946cbd2c29f349},
      {0x49b21bc107205b1c, 0x300e1b462853c96e, 0x300e1b462853c96e, 0x300e1b462853c96e}}},
    {Kernel::dot, "ill_conditioned", 1, 1, 100003, 1,
     {{0x7ab40e090f363a7d, 0x8e51e30c30789a42, 0x92e12efcf013c919, 0x8ac58af6e422e31e},
      {0x0fbffe17f78df956, 0x4152aef0c3b62322, 0x6cb66ad6035266e1, 0x565d2392d12e47d2}}},
    {Kernel::matvec, "normal", 1, 131, 2503, 1,
     {{0x598892f7d0d7774b, 0xda15f5e5f0c6b309, 0xb2447ac5e0d32050, 0xb2447ac5e0d32050},
      {0xe5e647a7010a55cb, 0x7e9cb6a4f39dcb1d, 0x0cf3e9c2a56dcdb8, 0x0cf3e9c2a56dcdb8}}},
    {Kernel::matvec, "wide", 1, 3, 100003, 1,
     {{0x623d1777490a0c65, 0x2572c0dac307dc2d, 0x25f0cb549d1575f8, 0x25f0cb549d1575f8},
      {0x6c8cebc916a10df6, 0x55cc94c66e3118a8, 0x654dac4607e547fb, 0x654dac4607e547fb}}},
    {Kernel::matvec, "ill_conditioned", 3, 19, 1201, 1,
     {{0x39dea22a14b1dcd6, 0x8bbc5020da4ec044, 0xa8dddd7e23e271b1, 0xe65463e5628a35c5},
      {0x8da1fba9fa68ade8, 0x7209003e0e9c9df9, 0xd5af3e21c334a2bd, 0xbe3be13759a6d02c}}},
    {Kernel::gemm, "normal", 1, 37, 71, 1301,
     {{0x334470c11eecfbdc, 0xb3d536299b207b53, 0x521c4d78b1a99309, 0x521c4d78b1a99309},
      {0xa3c3cb4632c39f9a, 0xab0544e98aa409fd, 0xaaa31340318c2c67, 0xaaa31340318c2c67}}},
    {Kernel::gemm, "sparse", 5, 13, 7, 29,
     {{0xb372307f9cbb45b8, 0x7816dd221c7d56b5, 0x7b01a6c83da51cdf, 0x7b01a6c83da51cdf},
      {0x0cdd447f882ab261, 0x7641dccc33d6ead1, 0xd2f00340d27a63f7, 0xd2f00340d27a63f7}}},
    {Kernel::gemm, "ill_conditioned", 1, 11, 13, 331,
     {{0x183427bf4c31cf3a, 0xba19cafa1de765ca, 0xa4fb37a78197b003, 0x08c6020859378ca9},
      {0xebe2a8afffcc67f1, 0x41218fcb721a1376, 0xcc412e868dd7cd8e, 0x3a409c232939e0ea}}},
    {Kernel::spmv, "normal", 1, 1, 13, 1,
     {{0x4f06a36643fcbcd8, 0x2fca5d0bdddee10c, 0xf3419f77d19fd21e, 0xf3419f77d19fd21e},
      {0x245caeedd4aff79f, 0xc4910d62420a9f3b, 0xa134604ce54e3a10, 0xa134604ce54e3a10}}, 27},
    {Kernel::spmv, "wide", 1, 1, 11, 1,
     {{0x2480c9c89f325c6d, 0xf07ce190f3e2ce95, 0x8cf9e9faed8fde32, 0x635f89516d3c8256},
      {0x585e268103b21040, 0xc69887c7cd6da7d7, 0xa05abf445dbe724a, 0xa05abf445dbe724a}}, 7},
    {Kernel::sum_along, "normal", 1, 2503, 37, 1,
     {{0x0683c9785c9ed709, 0xe08fdc8358c83d6b, 0x4f41682bd30435e2, 0x4f41682bd30435e2},
      {0x8460e82f4599c7b3, 0x97afbb40ee2c7334, 0x46e72dcbf850db25, 0x46e72dcbf850db25}}, 0, 0},
    {Kernel::sum_along, "ill_conditioned", 1, 19, 1201, 1,
     {{0x2425b41fa56354a1, 0x105cbe5b9e4edfcc, 0xa1a2b200009dcf55, 0xdd2cb5753199cbc1},
      {0x0e19d2e398acccda, 0xac74fe523964f469, 0x66f2094c87b89da2, 0xf61e31caa5fbe2a4}}, 0, 1},
};
// clang-format on

}  // namespace

std::vector<Golden> goldens() {
  std::vector<Golden> all;
  for (const Row& row : rows) {
    Problem problem;
    problem.kernel = row.kernel;
    if (row.batch > 1) problem.batch = row.batch;
    problem.m = row.m;
    problem.n = row.n;
    problem.k = row.k;
    problem.seed = 1;
    if (problem.operands() == 0) {
      problem.integral = std::make_shared<Integral>(
          Integral{formula::parse(row.data), {0.25, 0.25F}, {3, 3}, "[0.25, 3]", {}});
    } else {
      problem.a = problem.b = pattern_operand(row.data);
    }
    if (has_axis(row.kernel)) problem.set_axis({row.m, row.n}, row.axis);
    if (has_sparse_matrix(row.kernel)) {
      problem.a = stencil_operand(row.points);
      problem.set_sparse(stencil_matrix(row.points, row.n));
    }
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      problem.precision = precision;
      const auto& d = row.digests[precision == Precision::f32 ? 0 : 1];
      all.push_back({problem,
                     {{Mode::pairwise, d[0]},
                      {Mode::kahan, d[1]},
                      {Mode::doubled, d[2]},
                      {Mode::exact, d[3]}}});
    }
  }
  return all;
}

}  // namespace miniapp::check
