// Bad input is a std::invalid_argument, which Python sees as a ValueError.
#pragma once

#include <sstream>
#include <stdexcept>

namespace dglpool {

template <class... Parts> [[noreturn]] __attribute__((noinline, cold)) void fail(Parts... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts> void require(bool condition, Parts... parts) {
  if (!condition) fail(parts...);
}

}  // namespace dglpool
