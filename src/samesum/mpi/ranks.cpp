#include "samesum/mpi/ranks.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace samesum {

mpi::Traffic& mpi::traffic() {
  thread_local Traffic total;
  return total;
}

namespace detail {
namespace {

/// Makes one MPI call that moves so many bytes.
template <class Call>
void communicate(std::size_t bytes, const Call& call) {
  const double start = MPI_Wtime();
  check_mpi(call());
  mpi::Traffic& total = mpi::traffic();
  total.seconds += MPI_Wtime() - start;
  total.calls += 1;
  total.bytes += static_cast<Index>(bytes);
}

/// MPI counts in ints. Calls f(first, count) for runs that are well within them.
template <class T, class F>
void for_each_message(std::span<T> values, const F& f) {
  constexpr std::size_t most = (std::size_t{1} << 30) / sizeof(T);
  for (std::size_t done = 0; done < values.size(); done += most) {
    const std::size_t count = std::min(most, values.size() - done);
    communicate(count * sizeof(T),
                [&] { return f(values.data() + done, static_cast<int>(count)); });
  }
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  check_mpi(MPI_Comm_rank(comm, &rank));
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  check_mpi(MPI_Comm_size(comm, &size));
  return size;
}

/// A duplicate, made on first use and freed with `comm`, whose messages cannot meet the caller's.
MPI_Comm private_copy(MPI_Comm comm) {
  static const int key = [] {
    const auto release = [](MPI_Comm, int, void* value, void*) {
      auto* copy = static_cast<MPI_Comm*>(value);
      int finalized = 0;
      MPI_Finalized(&finalized);
      if (finalized == 0) MPI_Comm_free(copy);
      delete copy;
      return MPI_SUCCESS;
    };
    int made = 0;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr));
    return made;
  }();
  MPI_Comm* copy = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(comm, key, &copy, &found));
  if (found == 0) {
    copy = new MPI_Comm;
    check_mpi(MPI_Comm_dup(comm, copy));
    check_mpi(MPI_Comm_set_attr(comm, key, copy));
  }
  return *copy;
}

}  // namespace

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string("samesum: MPI failed: ") + text);
}

Ranks::Ranks(MPI_Comm comm) : Peers(rank_in(comm), size_of(comm)), comm_(comm) {}

template <class T>
void Ranks::reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const {
  if (size() == 1) return;
  for_each_message(values, [&](T* first, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, first, count, type, operation, comm_);
  });
}

// One reduction finds the first rank that complains, and the least and most of each shared value.
void Ranks::refuse_together(const char* function, const std::string& complaint,
                            std::span<const Index> shared, const char* differing) const {
  std::vector<Index> least{complaint.empty() ? size() : rank()};
  for (const Index value : shared) least.insert(least.end(), {value, ~value});
  reduce(std::span(least), MPI_INT64_T, MPI_MIN);
  if (const auto first = static_cast<int>(least[0]); first < size()) {
    char text[512] = {};
    complaint.copy(text, sizeof(text) - 1);
    check_mpi(MPI_Bcast(text, sizeof(text), MPI_CHAR, first, comm_));
    Peers::refuse_together(function, text + (" (on rank " + std::to_string(first) + ")"));
  }
  for (std::size_t i = 1; i < least.size(); i += 2) {
    if (least[i] != ~least[i + 1])
      Peers::refuse_together(function, std::string("the ranks differ in ") + differing);
  }
}

bool Ranks::any(bool yes) const {
  int flag = yes ? 1 : 0;
  reduce(std::span(&flag, 1), MPI_INT, MPI_MAX);
  return flag != 0;
}

Placement Ranks::place(Index count) const {
  Placement place{count, count};
  if (size() > 1) {
    communicate(sizeof(count),
                [&] { return MPI_Scan(&count, &place.offset, 1, MPI_INT64_T, MPI_SUM, comm_); });
  }
  add(std::span(&place.total, 1));
  place.offset -= count;
  return place;
}

void Ranks::add(std::span<std::int64_t> values) const { reduce(values, MPI_INT64_T, MPI_SUM); }
void Ranks::add(std::span<float> values) const { reduce(values, MPI_FLOAT, MPI_SUM); }
void Ranks::add(std::span<double> values) const { reduce(values, MPI_DOUBLE, MPI_SUM); }

// MPI gives an operation no context, but calls it on the thread that waits.
void Ranks::join_in_order(void* objects, Index count, std::size_t size, Join join) const {
  if (this->size() == 1) return;
  thread_local Join current_join;
  thread_local std::size_t current_size;
  current_join = join;
  current_size = size;
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
  const auto join_all = [](void* left, void* right, int* length, MPI_Datatype* /*type*/) {
    for (std::size_t i = 0; i < static_cast<std::size_t>(*length); ++i) {
      current_join(static_cast<std::byte*>(left) + i * current_size,
                   static_cast<std::byte*>(right) + i * current_size);
    }
  };
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(size), MPI_BYTE, &type));
  check_mpi(MPI_Type_commit(&type));
  check_mpi(MPI_Op_create(join_all, /*commute=*/0, &operation));
  communicate(static_cast<std::size_t>(count) * size, [&] {
    return MPI_Allreduce(MPI_IN_PLACE, objects, static_cast<int>(count), type, operation, comm_);
  });
  MPI_Op_free(&operation);
  MPI_Type_free(&type);
}

void Ranks::broadcast(std::span<std::byte> bytes, int root) const {
  for_each_message(bytes, [&](std::byte* first, int count) {
    return MPI_Bcast(first, count, MPI_BYTE, root, comm_);
  });
}

// A message's tag is its place in the chunk, in words of 4 bytes. MPI guarantees tags up to 32767.
void Ranks::pass_heads_back(bool owns_a_chunk, std::span<const std::byte> head, Index head_place,
                            std::span<std::byte> last_chunk, Index held) const {
  MPI_Comm comm = private_copy(comm_);
  const int candidate = owns_a_chunk ? rank() : 0;
  int owner = 0;
  communicate(sizeof(int),
              [&] { return MPI_Exscan(&candidate, &owner, 1, MPI_INT, MPI_MAX, comm); });
  MPI_Request sending = MPI_REQUEST_NULL;
  if (!head.empty()) {
    communicate(head.size(), [&] {
      return MPI_Isend(head.data(), static_cast<int>(head.size()), MPI_BYTE, owner,
                       static_cast<int>(head_place / 4), comm, &sending);
    });
  }
  while (held < std::ssize(last_chunk)) {
    MPI_Status status;
    communicate(0, [&] {
      return MPI_Recv(last_chunk.data() + held, static_cast<int>(std::ssize(last_chunk) - held),
                      MPI_BYTE, MPI_ANY_SOURCE, static_cast<int>(held / 4), comm, &status);
    });
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    held += bytes;
  }
  communicate(0, [&] { return MPI_Wait(&sending, MPI_STATUS_IGNORE); });
}

}  // namespace detail
}  // namespace samesum
