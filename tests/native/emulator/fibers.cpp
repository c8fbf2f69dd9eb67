// The scheduler behind cuda_runtime.h, for x86-64. swapcontext would cost a system call at every shuffle.
#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

extern "C" void switch_stack(void** save, void* resume);
asm(R"(
  .pushsection .text
switch_stack:
  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
  ret
  .popsection
)");

namespace emulator {
namespace {

constexpr int kLanes = 32, kMostThreads = 256, kStackWords = 8192, kSavedRegisters = 6;
enum class State { kReady, kAtWarp, kAtBlock, kDone };

struct Fiber {
  void* stack_pointer;
  State state;
  int line;
  uint64_t brought;
};

Fiber fibers[kMostThreads];
alignas(16) void* stacks[kMostThreads][kStackWords];
void* scheduler;
uint64_t exchanged[kLanes];
const std::function<void()>* body;
const char* failed_assertion;
bool backwards;

void pause(State state, int line) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.state = state;
  fiber.line = line;
  switch_stack(&fiber.stack_pointer, scheduler);
}

void start() {
  (*body)();
  pause(State::kDone, 0);
}

int in_order(int i, int count) { return backwards ? count - 1 - i : i; }

// All must wait at the same call, or all be done. Returns which.
State release(Fiber* group, int size) {
  const Fiber first = group[0];
  for (int i = 0; i < size; ++i) {
    if (group[i].state != first.state || group[i].line != first.line)
      throw std::runtime_error("Threads diverged at lines " + std::to_string(first.line) + " and " +
                               std::to_string(group[i].line));
    if (first.state == (size == kLanes ? State::kAtWarp : State::kAtBlock)) group[i].state = State::kReady;
  }
  return first.state;
}

void run_warp(int warp) {
  Fiber* lanes = fibers + warp * kLanes;
  do {
    for (int lane = 0; lane < kLanes; ++lane) exchanged[lane] = lanes[lane].brought;
    for (int lane = 0; lane < kLanes; ++lane) {
      threadIdx.x = warp * kLanes + in_order(lane, kLanes);
      switch_stack(&scheduler, fibers[threadIdx.x].stack_pointer);
    }
  } while (release(lanes, kLanes) == State::kAtWarp);
}

}  // namespace

void meet_block(int line) { pause(State::kAtBlock, line); }

const uint64_t* meet_warp(uint64_t value, int line) {
  fibers[threadIdx.x].brought = value;
  pause(State::kAtWarp, line);
  return exchanged;
}

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  body = &kernel;
  gridDim.x = blocks;
  failed_assertion = nullptr;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x, backwards = !backwards) {
    for (unsigned thread = 0; thread < threads; ++thread) {
      void** return_address = stacks[thread] + kStackWords - 2;
      *return_address = reinterpret_cast<void*>(start);
      fibers[thread] = {return_address - kSavedRegisters, State::kReady, 0, 0};
    }
    do {
      for (unsigned warp = 0; warp < threads / kLanes; ++warp) run_warp(in_order(warp, threads / kLanes));
    } while (release(fibers, threads) == State::kAtBlock);
  }
  if (failed_assertion) throw std::invalid_argument(failed_assertion);
}

}  // namespace emulator

// As on a device, a failed assertion ends its own thread, and the launch fails once the others are through.
extern "C" void emulated_assert_fail(const char* condition, const char*, unsigned, const char*) noexcept {
  emulator::failed_assertion = condition;
  emulator::pause(emulator::State::kDone, 0);
  __builtin_unreachable();
}
