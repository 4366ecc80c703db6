#include "miniapp/run/group.hpp"

#include <new>

#include "miniapp/model/errors.hpp"

namespace miniapp {

Group::Group(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

void Group::together(const std::function<void()>& step) const {
  std::string failure;  // Its first letter says which kind.
  try {
    step();
  } catch (const InputError& error) {
    failure = std::string("I") + error.what();
  } catch (const std::bad_alloc&) {
    failure = "Fan allocation failed: there is not enough memory";
  } catch (const std::exception& error) {
    failure = std::string("F") + error.what();
  }
  const auto first = static_cast<int>(min(failure.empty() ? size_ : rank_));
  if (first == size_) return;
  failure = broadcast(failure, first);
  const std::string message =
      failure.substr(1) + (first > 0 ? " (on rank " + std::to_string(first) + ")" : "");
  if (failure[0] == 'I') throw InputError(message);
  throw SharedFailure(message);
}

void Group::on_root(const std::function<void()>& step) const {
  together([&] {
    if (is_root()) step();
  });
}

std::string Group::from_root(const std::function<std::string()>& step) const {
  std::string text;
  on_root([&] { text = step(); });
  return broadcast(text);
}

std::string Group::broadcast(std::string text, int root) const {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm_);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_);
  return text;
}

std::vector<double> Group::each(std::vector<double> values, MPI_Op op) const {
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, op,
                  comm_);
  return values;
}

Digest Group::sum(Digest x) const {
  MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_UINT64_T, MPI_SUM, comm_);
  return x;
}

}  // namespace miniapp
