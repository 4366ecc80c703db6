#include "samesum/mpi/communication.hpp"

#include <stdexcept>

namespace samesum::wire {

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string("samesum: MPI failed: ") + text);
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

bool any_rank(MPI_Comm comm, bool yes) {
  int flag = yes ? 1 : 0;
  communicate(sizeof(flag),
              [&] { return MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_MAX, comm); });
  return flag != 0;
}

void refuse_together(MPI_Comm comm, const std::string& complaint) {
  const int nobody = size_of(comm);
  int first = complaint.empty() ? nobody : rank_in(comm);
  communicate(sizeof(first),
              [&] { return MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm); });
  if (first == nobody) return;
  char text[512] = {};
  complaint.copy(text, sizeof(text) - 1);
  check_mpi(MPI_Bcast(text, sizeof(text), MPI_CHAR, first, comm));
  throw std::invalid_argument(text + (" (on rank " + std::to_string(first) + ")"));
}

Placement place_among(MPI_Comm comm, Index count) {
  Placement place{};
  communicate(sizeof(count),
              [&] { return MPI_Scan(&count, &place.offset, 1, MPI_INT64_T, MPI_SUM, comm); });
  communicate(sizeof(count),
              [&] { return MPI_Allreduce(&count, &place.total, 1, MPI_INT64_T, MPI_SUM, comm); });
  place.offset -= count;
  return place;
}

void join_in_order(MPI_Comm comm, void* objects, Index count, std::size_t size,
                   MPI_User_function* join) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(size), MPI_BYTE, &type));
  check_mpi(MPI_Type_commit(&type));
  check_mpi(MPI_Op_create(join, /*commute=*/0, &op));
  communicate(static_cast<std::size_t>(count) * size, [&] {
    return MPI_Allreduce(MPI_IN_PLACE, objects, static_cast<int>(count), type, op, comm);
  });
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

}  // namespace samesum::wire
