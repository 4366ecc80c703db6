#include "samesum/mpi/ranks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace samesum {

mpi::Traffic& mpi::traffic() {
  thread_local Traffic total;
  return total;
}

namespace detail {
namespace {

/// MPI counts in ints. Calls f(first, count) for runs that are well within them.
template <class T, class F>
void for_each_message(std::span<T> values, const F& f) {
  constexpr std::size_t most = (std::size_t{1} << 30) / sizeof(T);
  for (std::size_t done = 0; done < values.size(); done += most) {
    const std::size_t count = std::min(most, values.size() - done);
    account(1, count * sizeof(T),
            [&] { check_mpi(f(values.data() + done, static_cast<int>(count))); });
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
      free_comm(*copy);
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

/// The message that comes may have any size. Either rank may be MPI_PROC_NULL. Asking for a size
/// takes a third as long as a short message does, so only a long one is announced, by its tag.
void send_and_receive(MPI_Comm comm, const Message& message, int to, Message& theirs, int from) {
  enum Tag { whole, announcement, announced };
  constexpr int most_unannounced = 2048;
  const auto size = static_cast<int>(message.size());
  const bool is_long = size > most_unannounced;
  MPI_Request sending[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  if (is_long)
    check_mpi(MPI_Isend(&size, sizeof(size), MPI_BYTE, to, announcement, comm, sending + 1));
  check_mpi(
      MPI_Isend(message.data(), size, MPI_BYTE, to, is_long ? announced : whole, comm, sending));
  std::byte first[most_unannounced];
  MPI_Status status;
  int bytes = 0;
  check_mpi(MPI_Recv(first, most_unannounced, MPI_BYTE, from, MPI_ANY_TAG, comm, &status));
  if (status.MPI_TAG == announcement) {
    std::memcpy(&bytes, first, sizeof(bytes));
    theirs.resize(static_cast<std::size_t>(bytes));
    check_mpi(MPI_Recv(theirs.data(), bytes, MPI_BYTE, from, announced, comm, MPI_STATUS_IGNORE));
  } else {
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes));
    theirs.assign(first, first + bytes);
  }
  check_mpi(MPI_Waitall(is_long ? 2 : 1, sending, MPI_STATUSES_IGNORE));
}

}  // namespace

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string("samesum: MPI failed: ") + text);
}

void free_comm(MPI_Comm& comm) {
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  if (is_finalized == 0 && comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
}

Ranks::Ranks(MPI_Comm comm) : Peers(rank_in(comm), size_of(comm)), comm_(comm) {}

MPI_Comm Ranks::own_comm() const {
  if (own_comm_ == MPI_COMM_NULL) own_comm_ = private_copy(comm_);
  return own_comm_;
}

template <class T>
void Ranks::reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const {
  if (size() == 1) return;
  for_each_message(values, [&](T* first, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, first, count, type, operation, comm_);
  });
}

bool Ranks::any(bool yes) const {
  int flag = yes ? 1 : 0;
  reduce(std::span(&flag, 1), MPI_INT, MPI_MAX);
  return flag != 0;
}

Index Ranks::sum_before(Index count) const {
  Index through = 0;
  account(1, sizeof(count),
          [&] { check_mpi(MPI_Scan(&count, &through, 1, MPI_INT64_T, MPI_SUM, comm_)); });
  return through - count;
}

void Ranks::add(std::span<std::int64_t> values) const { reduce(values, MPI_INT64_T, MPI_SUM); }
void Ranks::add(std::span<float> values) const { reduce(values, MPI_FLOAT, MPI_SUM); }
void Ranks::add(std::span<double> values) const { reduce(values, MPI_DOUBLE, MPI_SUM); }

// This is recursive doubling, as MPI_Allreduce does it for short messages. That call will not
// serve: its messages must have one size, and MPI may group the joins differently for different
// ranks.
void Ranks::join_all(Message& message, Join join) const {
  MPI_Comm comm = own_comm();
  // The first ranks pair up, to leave a power of two. The even one of a pair only waits.
  const int active = static_cast<int>(std::bit_floor(static_cast<unsigned>(size())));
  const int pairs = size() - active;
  const bool is_paired = rank() < 2 * pairs;
  const int place = is_paired ? rank() / 2 : rank() - pairs;
  Message theirs;
  theirs.reserve(message.capacity());
  const auto trade = [&](int to, int from) { send_and_receive(comm, message, to, theirs, from); };
  const auto join_with = [&](int other) {
    if (other < rank()) message.swap(theirs);
    join(message, theirs);
  };
  account(1, message.size(), [&] {
    if (is_paired && rank() % 2 == 0) {
      trade(rank() + 1, rank() + 1);
      message.swap(theirs);
      return;
    }
    if (is_paired) {
      trade(MPI_PROC_NULL, rank() - 1);
      join_with(rank() - 1);
    }
    for (int distance = 1; distance < active; distance *= 2) {
      const int other = place ^ distance;
      const int partner = other < pairs ? 2 * other + 1 : other + pairs;
      trade(partner, partner);
      join_with(partner);
    }
    if (is_paired) trade(rank() - 1, MPI_PROC_NULL);
  });
}

// This is no collective, so only its time and bytes count.
void Ranks::pass_on(Message& message, bool sends, bool receives) const {
  Message theirs;
  account(0, sends ? message.size() : 0, [&] {
    send_and_receive(own_comm(), message, sends ? rank() + 1 : MPI_PROC_NULL, theirs,
                     receives ? rank() - 1 : MPI_PROC_NULL);
  });
  message.swap(theirs);
}

void Ranks::broadcast(std::span<std::byte> bytes, int root) const {
  for_each_message(bytes, [&](std::byte* first, int count) {
    return MPI_Bcast(first, count, MPI_BYTE, root, comm_);
  });
}

}  // namespace detail
}  // namespace samesum
