// Fields across ranks, and how many collectives each call takes.

#include "samesum/mpi/allreduce.hpp"
#include "samesum/mpi/grid.hpp"
#include "support/fields.hpp"

namespace test::library {
namespace {

template <class T>
class Collectives : public testing::Test {
 protected:
  samesum::detail::Ranks world{MPI_COMM_WORLD};
  samesum::mpi::Grid grid{MPI_COMM_WORLD, {1, world.size()}};

  [[nodiscard]] std::vector<Target> targets() const {
    return {all_targets().front().on(grid), all_targets().back().on(grid)};
  }

  /// Calls f, and checks that it took so many collectives. One rank takes none.
  template <class F>
  void expect_collectives(Index count, const F& f) const {
    samesum::mpi::traffic() = {};
    f();
    EXPECT_EQ(samesum::mpi::traffic().calls, world.size() > 1 ? count : 0);
  }

  /// This rank's run of a field of one line.
  [[nodiscard]] FieldData<T> my_piece(Random& random, const FieldData<T>& whole) const {
    std::vector<Index> cuts{0, whole.extents[2]};
    for (int rank = 1; rank < world.size(); ++rank)
      cuts.push_back(between(random, 0, whole.extents[2]));
    std::sort(cuts.begin(), cuts.end());
    const auto mine = [&](const auto& all) {
      const Index* const cut = cuts.data() + world.rank();
      return all.empty() ? all : std::vector(all.begin() + cut[0], all.begin() + cut[1]);
    };
    const std::vector<T> values = mine(whole.values);
    return {{1, 1, std::ssize(values)}, values, mine(whole.weights), mine(whole.mask)};
  }
};
TYPED_TEST_SUITE(Collectives, Precisions, );

TYPED_TEST(Collectives, SeveralSumsTakeOneInEveryModeWithAPartition) {
  using T = TypeParam;
  Random random(1);
  for (const Index n : {3, 1000, 30'011}) {
    const auto whole = FieldData<T>::random(random, {1, 1, n}, false, false);
    const FieldData<T> mine = this->my_piece(random, whole);
    for (const Mode mode : reproducible_modes) {
      const T sum = oracle::expected_sum(mode, whole.terms(), Kernel::sum);
      const T squares = oracle::expected_sum<T>(mode, {whole.values, whole.values}, Kernel::sum);
      for (const Target target : this->targets()) {
        this->expect_collectives(1, [&] {
          EXPECT_EQ(Fields<T>::two_sums(target, mode, mine, mine.extents[2]),
                    (std::array{sum, squares}))
              << describe(target, mode) << ", n = " << n;
        });
      }
    }
  }
}

TYPED_TEST(Collectives, ExactTakesOneWithNoPartition) {
  using T = TypeParam;
  Random random(2);
  for (const Index n : {0, 5, 20'000}) {
    for (const bool is_zero : {false, true}) {
      auto whole = FieldData<T>::random(random, {1, 1, n}, false, true);
      if (is_zero) std::fill(whole.values.begin(), whole.values.end(), 0);
      const FieldData<T> mine = this->my_piece(random, whole);
      for (const Target target : this->targets()) {
        this->expect_collectives(3, [&] {
          EXPECT_TRUE(same_bits(Fields<T>::sum(target, Mode::exact, mine),
                                oracle::exact_sum(whole.terms())));
          EXPECT_TRUE(same_bits(Fields<T>::norm(target, Mode::exact, mine),
                                oracle::exact_norm(whole.terms().a)));
          Library<T>::integrate(target, Mode::exact, Integrand::pi, n + 1);
        });
      }
    }
  }
}

// Each rank's own sum is well known, and the whole is a tie, or is decided by one far bit.
TYPED_TEST(Collectives, TiesAcrossRanks) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  Random random(3);
  for (const Index pairs : {0, 4000}) {
    for (const T side : {T{-1}, T{0}, T{1}}) {
      std::vector<T> values = random_values<T>(random, pairs);
      for (Index i = 0; i < pairs; ++i) values.push_back(-values.data()[i]);
      values.insert(values.end(), {1, Format::epsilon() / 2, side * Format::denorm_min()});
      std::shuffle(values.begin(), values.end(), random);
      const FieldData<T> mine = this->my_piece(random, {{1, 1, std::ssize(values)}, values});
      for (const Target target : this->targets())
        EXPECT_EQ(Fields<T>::sum(target, Mode::exact, mine), side > 0 ? 1 + Format::epsilon() : 1);
    }
  }
}

TYPED_TEST(Collectives, NormsAtTheEndsOfTheRange) {
  using T = TypeParam;
  Random random(4);
  for (const int scale :
       {std::numeric_limits<T>::min_exponent - 9, 0, std::numeric_limits<T>::max_exponent - 9}) {
    const FieldData<T> whole{{1, 1, 700}, random_values<T>(random, 700, scale, scale)};
    const FieldData<T> mine = this->my_piece(random, whole);
    for (const Mode mode : reproducible_modes) {
      for (const Target target : this->targets())
        EXPECT_TRUE(same_bits(Fields<T>::norm(target, mode, mine),
                              oracle::expected_norm(mode, whole.values)));
    }
  }
}

TYPED_TEST(Collectives, ManyAccumulatorsTakeOneAndASecondOnlyIfUndecided) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  Random random(5);
  for (const bool is_hard : {false, true}) {
    std::vector<samesum::ExactAccumulator<T>> mine(190);
    std::vector<T> expected;
    for (samesum::ExactAccumulator<T>& sum : mine) {
      const int reach = is_hard ? Format::max_exponent - 4 : 3;
      Terms<T> terms{random_values<T>(random, 30, -reach, reach),
                     random_values<T>(random, 30, -reach, reach)};
      if (is_hard && expected.empty())
        terms = {{1, Format::epsilon() / 2, Format::min()}, {1, 1, Format::min()}};
      for (std::size_t i = 0; i < terms.a.size(); ++i) {
        if (between(random, 0, this->world.size() - 1) == this->world.rank())
          sum += samesum::Product<T>{terms.a[i], terms.b[i]};
      }
      expected.push_back(oracle::exact_sum(terms));
    }
    std::vector<T> results(mine.size());
    this->expect_collectives(is_hard ? 2 : 1, [&] {
      samesum::mpi::allreduce(MPI_COMM_WORLD, mine, std::span(results));
    });
    for (std::size_t i = 0; i < results.size(); ++i)
      EXPECT_TRUE(same_bits(results[i], expected[i])) << i;
  }
}

// A long message is announced first, so one rank's may be while its partner's is not.
TEST(CollectivesMessages, OfAnySizesAreJoinedInOrder) {
  using samesum::detail::Message;
  const samesum::detail::Ranks world(MPI_COMM_WORLD);
  for (int shortest = 1900; shortest < 2100; shortest += 7) {
    const auto message_of = [&](int rank) {
      return Message(static_cast<std::size_t>(shortest + rank % 2 * 50),
                     static_cast<std::byte>(rank));
    };
    const auto join = [](Message& left, const Message& right) {
      left.insert(left.end(), right.begin(), right.end());
    };
    Message expected;
    for (int rank = 0; rank < world.size(); ++rank) join(expected, message_of(rank));
    Message mine = message_of(world.rank());
    world.exchange({"test"}, mine, join);
    EXPECT_EQ(mine, expected) << shortest;
  }
}

TYPED_TEST(Collectives, MistakesReachEveryRank) {
  using T = TypeParam;
  const bool is_last = this->world.rank() == this->world.size() - 1;
  const Target target = this->targets()[0];
  const FieldData<T> field{{1, 1, 2}, {1, 2}};
  for (const Mode mode : {Mode::naive, Mode::kahan, Mode::exact}) {
    EXPECT_THROW(Fields<T>::two_sums(target, mode, field, is_last ? 3 : 2), std::invalid_argument);
    if (this->world.size() == 1) continue;
    EXPECT_THROW(Fields<T>::sum(target, is_last ? Mode::pairwise : mode, field),
                 std::invalid_argument);
    EXPECT_THROW(Fields<T>::two_sums(target, is_last ? Mode::pairwise : mode, field, 2),
                 std::invalid_argument);
    EXPECT_THROW(
        is_last ? Fields<T>::sum(target, mode, field) : Fields<T>::norm(target, mode, field),
        std::invalid_argument);
  }
}

}  // namespace
}  // namespace test::library
