#pragma once

#include <utility>

namespace samesum::detail {

template <class Signature>
class FunctionRef;

/// A callable of any type, which must outlive this reference to it. Nothing is allocated.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class F>
  FunctionRef(const F& f)  // NOLINT(google-explicit-constructor)
      : callable_(&f), call_([](const void* callable, Arguments... arguments) -> Result {
          return (*static_cast<const F*>(callable))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace samesum::detail
