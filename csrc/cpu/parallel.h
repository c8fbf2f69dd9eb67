// Threads and the choice of instruction set, in one place.
#pragma once

#include <exception>

#include "common/context.h"

namespace dglpool::cpu {

// Below this much work, in rough nanoseconds, waking a second thread costs more than it saves.
constexpr Index kParallelNanoseconds = 16'000;

#ifdef __x86_64__
inline bool use_avx2 = (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                                                  __builtin_cpu_supports("bmi2"));

// `flatten` inlines all that the body calls, so that none of it is left behind on SSE2.
template <class Body>
__attribute__((target("avx2,fma,bmi,bmi2,popcnt"), flatten, noinline)) void run_avx2(const Body& body, Index begin,
                                                                                     Index end) {
  body(begin, end);
}
#else
inline bool use_avx2 = false;
#endif

template <class Body> void run_vectorized(const Body& body, Index begin, Index end) {
#ifdef __x86_64__
  if (use_avx2) return run_avx2(body, begin, end);
#endif
  body(begin, end);
}

// Calls body(begin, end) on at most `pieces` ranges that cover [0, count).
template <class Body>
void parallel_pieces(const Context& ctx, Index count, Index pieces, Index nanoseconds, const Body& body) {
  pieces = lesser(pieces, count);
  if (ctx.threads < 2 || pieces < 2 || nanoseconds < kParallelNanoseconds) return run_vectorized(body, 0, count);
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(ctx.threads)
  for (Index piece = 0; piece < pieces; ++piece) {
    try {
      run_vectorized(body, count * piece / pieces, count * (piece + 1) / pieces);
    } catch (...) {
#pragma omp critical(dglpool_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// More work is cut finer, since one range may hold a hub or a giant graph.
template <class Body> void parallel_for(const Context& ctx, Index count, Index nanoseconds, const Body& body) {
  parallel_pieces(ctx, count, ctx.threads * lesser<Index>(1 + nanoseconds / (4 * kParallelNanoseconds), 32),
                  nanoseconds, body);
}

// For scatters. Each thread reads all the input and adds only into its own range of the output, so the
// order of each sum is fixed with no atomics. Narrow rows cannot pay for many such readers.
template <class Body>
void parallel_owners(const Context& ctx, Index count, Index width, Index nanoseconds, const Body& body) {
  parallel_pieces(ctx, count, lesser<Index>(ctx.threads, width / 8), nanoseconds, body);
}

}  // namespace dglpool::cpu
