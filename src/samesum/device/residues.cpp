// `exact` GEMM by residues, for one block of outputs. docs/residues.md has the method.

#include <random>
#include <vector>

#include "samesum/device/engine.hpp"
#include "samesum/device/residue_sums.hpp"
#include "samesum/device/vendor_product.hpp"
#include "samesum/driver/panels.hpp"

namespace samesum::detail::inline SAMESUM_ON_DEVICE {

using T = DeviceEngine::T;

namespace {

using namespace residues;

/// With a residue to start from, the products of so many bytes stay within 32 bits.
constexpr Index most_terms = Index{1} << 16;

void multiply_bytes(const Device& device, const ByteProduct& product) {
  // One call for all the planes is quicker only while each is small.
  if (product.planes > 1 && product.depth > 512 &&
      Index{product.rows} * product.columns > 1 << 22) {
    for (int p = 0; p < product.planes; ++p) multiply_bytes(device, product.plane(p));
  } else if (!multiply_on_matrix_units(device, product)) {
    device.for_each("samesum::byte_product", product.outputs(), product);
  }
}

/// Compares the vendor's product with the portable one, on sums far too long for a float.
bool matrix_units_are_exact(const Device& device) {
  constexpr int side = 64;
  constexpr int depth = 1 << 13;
  constexpr int planes = 2;
  std::mt19937_64 random(1);
  std::vector<std::int8_t> bytes(std::size_t{2} * planes * side * depth);
  for (std::size_t e = 0; e < bytes.size(); ++e) {
    const int draw = static_cast<int>(random() % 256);
    const int kinds[] = {draw - 128, draw % 4 - 128, 127 - draw % 4};
    bytes[e] = static_cast<std::int8_t>(kinds[e / depth % std::size(kinds)]);
  }
  Workspace workspace;
  Arena& arena = device.arena_in(workspace);
  auto* const factors = arena.take<std::int8_t>(std::ssize(bytes));
  device.upload(bytes.data(), factors, std::ssize(bytes));
  ByteProduct product{factors, factors + bytes.size() / 2, nullptr, side, side, depth, planes,
                      false};
  product.c = arena.take<std::int32_t>(product.outputs());
  const auto result = [&] {
    std::vector<std::int32_t> sums(static_cast<std::size_t>(product.outputs()));
    device.download(product.c, sums.data(), product.outputs());
    return sums;
  };

  // Each way makes every plane twice over: together, and then one by one.
  ByteProduct again = product;
  again.continues = true;
  const bool is_taken = multiply_on_matrix_units(device, product) &&
                        multiply_on_matrix_units(device, again.plane(0)) &&
                        multiply_on_matrix_units(device, again.plane(1));
  const std::vector<std::int32_t> vendors = result();
  for (const ByteProduct& each : {product, again})
    device.for_each("samesum::byte_product", each.outputs(), each);
  return result() == vendors && is_taken;
}

/// No buffer is larger for a smaller block, or depends on the data.
class ResidueBlock {
 public:
  ResidueBlock(const Device& device, Workspace& workspace, const Panels<T>& panels, Moduli moduli,
               const Matrices<T>& sums)
      : device_(device),
        panels_(panels),
        sums_(sums),
        is_usual_(moduli == Moduli::usual),
        most_moduli_(is_usual_ ? usual_moduli<T> : most_moduli),
        counts_{sums.rows, sums.columns},
        padded_{round_up(sums.rows, LineTile<T>::lines),
                round_up(sums.columns, LineTile<T>::lines)} {
    const Blocking& blocking = workspace.blocking;
    const auto bytes_for = [&](Index terms) {
      return most_moduli_ * (padded_[0] + padded_[1]) * round_up(terms, LineTile<T>::terms);
    };
    const Index budget = Index{usual_moduli<T>} * 32 *
                         (blocking.panel_rows + blocking.panel_columns) * blocking.panel_depth;
    byte_count_ = smaller(bytes_for(panels.longest_run(smaller(panels.depth(), most_terms))),
                          larger(budget, bytes_for(blocking.panel_depth)));
    Arena& arena = device.arena_in(workspace);
    bytes_ = arena.take<std::int8_t>(byte_count_);
    products_ = arena.take<std::int32_t>(most_moduli_ * padded_[0] * padded_[1]);
    for (int side = 0; side < 2; ++side) {
      parts_[side] = arena.take<LineSize>(counts_[side] * line_parts);
      lines_[side] = arena.take<Line>(counts_[side]);
    }
    counters_ = arena.take<Counters>(1);
    tables_ = arena.take<Tables>(1);
  }

  Index multiply() {
    if (sums_.size() == 0) {
      for (const Index longest : {panels_.depth(), most_terms})
        panels_.for_each(longest, [](const PanelPair<T>&, Range) {});
      return 0;
    }
    const double digits = is_usual_ ? std::numeric_limits<T>::digits : infinity<double>;
    plan_ = plan_for(measure(), panels_.depth(), digits, most_moduli_);
    device_.upload(&tables_for(plan_.moduli), tables_, 1);
    multiply_residues();
    if (plan_.moduli <= usual_moduli<T>) return rebuild<usual_limbs<T>>();
    return rebuild<most_limbs>();
  }

 private:
  struct Counters {
    unsigned long long undecided;
    Needs needs;
  };

  static Matrices<const T> lines_of(const PanelPair<T>& panel, int side) {
    return side == 0 ? panel.a : panel.b.transposed();
  }

  Needs measure() {
    device_.clear(counters_, 1);
    panels_.for_each(panels_.depth(), [&](const PanelPair<T>& panel, Range terms) {
      for (int side = 0; side < 2; ++side) {
        device_.for_each("samesum::measure_lines", counts_[side] * line_parts,
                         MeasureLines<T>{lines_of(panel, side), parts_[side], terms.first > 0});
      }
    });
    for (int side = 0; side < 2; ++side) {
      device_.for_each(
          "samesum::finish_lines", counts_[side],
          FinishLines{parts_[side], counts_[side], lines_[side], counters_->needs.lines[side]});
    }
    Needs needs;
    device_.download(&counters_->needs, &needs, 1);
    return needs;
  }

  [[nodiscard]] Matrices<std::int32_t> product_planes() const {
    return {
        products_, padded_[0], padded_[1], padded_[1], 1, plan_.moduli, padded_[0] * padded_[1]};
  }

  /// Returns where the planes end.
  std::int8_t* take_residues(const PanelPair<T>& panel, int side, Index depth,
                             std::int8_t* to) const {
    const Matrices<std::int8_t> planes{to,           padded_[side],        depth, depth, 1,
                                       plan_.moduli, padded_[side] * depth};
    const int bits = plan_.bits[side];
    const auto run = [&]<int Limbs>(std::integral_constant<int, Limbs>) {
      const TakeResidues<T, Limbs> kernel{lines_of(panel, side), lines_[side], bits, tables_,
                                          planes};
      device_.run("samesum::take_residues", kernel.league(), kernel);
    };
    if (bits <= 2 * limb_bits) {
      run(std::integral_constant<int, 2>{});
    } else if (bits <= 4 * limb_bits) {
      run(std::integral_constant<int, 4>{});
    } else {
      run(std::integral_constant<int, most_limbs>{});
    }
    return to + planes.size();
  }

  /// There is always room for a panel, so peers take the same runs whatever their plans.
  void multiply_residues() const {
    constexpr Index grain = LineTile<T>::terms;
    const Index room = byte_count_ / (plan_.moduli * (padded_[0] + padded_[1])) / grain * grain;
    Index unreduced = 0;
    panels_.for_each(smaller(room, most_terms), [&](const PanelPair<T>& panel, Range terms) {
      if (unreduced + terms.count > most_terms) {
        device_.for_each("samesum::reduce_planes", product_planes().size(),
                         ReducePlanes{product_planes(), tables_});
        unreduced = 0;
      }
      unreduced += terms.count;
      const Index depth = round_up(terms.count, grain);
      std::int8_t* const of_b = take_residues(panel, 0, depth, bytes_);
      take_residues(panel, 1, depth, of_b);
      multiply_bytes(device_, {bytes_, of_b, products_, static_cast<int>(padded_[0]),
                               static_cast<int>(padded_[1]), static_cast<int>(depth), plan_.moduli,
                               terms.first > 0});
    });
  }

  template <int Limbs>
  [[nodiscard]] Index rebuild() const {
    const RebuildSums<T, Limbs> kernel{
        product_planes().read_only(), tables_, plan_, lines_[0], lines_[1], sums_,
        &counters_->undecided};
    device_.for_each("samesum::rebuild_sums", kernel.threads(), kernel);
    unsigned long long undecided = 0;
    device_.download(&counters_->undecided, &undecided, 1);
    return static_cast<Index>(undecided);
  }

  const Device& device_;
  const Panels<T>& panels_;
  Matrices<T> sums_;
  bool is_usual_;
  int most_moduli_;
  // Each pair is for the rows of A, and the columns of B.
  Index counts_[2];
  Index padded_[2];
  LineSize* parts_[2] = {};
  Line* lines_[2] = {};
  Index byte_count_;
  std::int8_t* bytes_;
  std::int32_t* products_;
  Counters* counters_;
  Tables* tables_;
  Plan plan_{};
};

class ResiduesOnDevice final : public ResidueMethod<T> {
 public:
  ResiduesOnDevice(const Device& device, Workspace& workspace)
      : device_(device), workspace_(workspace) {}

  Index multiply(Panels<T>& panels, Moduli moduli, const Matrices<T>& sums) override {
    const Arena::Scope scope(device_.arena_in(workspace_));
    ResidueBlock block(device_, workspace_, panels, moduli, sums);
    return workspace_.is_measuring() ? 0 : block.multiply();
  }

  Cells write(const Matrices<const T>& sums, const Output<T>& out) override {
    const auto output = DeferringOutput<T>::make(device_, workspace_, out, sums.size());
    if (!workspace_.is_measuring())
      device_.for_each("samesum::write_decided", sums.size(), WriteDecided<T>{sums, output});
    return output.deferred(device_);
  }

 private:
  const Device& device_;
  Workspace& workspace_;
};

}  // namespace

/// Without matrix units the mode's own sums are quicker, so only the tests' host space goes
/// without.
std::unique_ptr<ResidueMethod<T>> DeviceEngine::residue_method() {
  if constexpr (!runs_on_host<Kokkos::DefaultExecutionSpace>) {
    if (!has_vendors_product ||
        !passes_once(device_, [this] { return matrix_units_are_exact(device_); }))
      return nullptr;
  }
  return std::make_unique<ResiduesOnDevice>(device_, workspace());
}

}  // namespace samesum::detail::inline SAMESUM_ON_DEVICE
