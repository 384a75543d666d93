// Random programs of streams, events, callbacks and threads, held against a model of what happens before what.
//
//   random_order [PROGRAMS [FIRST_SEED]]
//
// A program is submitted behind closed gates, which are then opened one by one. Each step checks, as it runs, that
// the steps before it in the model have ended. Where the threads took turns the model is exact, and each step that
// no closed gate precedes must also end. This uses only HIP, so it runs on any device and runtime.
#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <random>
#include <utility>

#include "check.h"

// A set of steps.
using Steps = unsigned long long;
constexpr int max_steps = 64, threads = 3, made_streams = 5, events = 4, actions_per_thread = 20;

struct Board {
  volatile unsigned char is_done[max_steps], was_early[max_steps];
  unsigned char one;
};

__host__ __device__ void take_step(Board* board, int step, Steps before) {
  for (int other = 0; other < max_steps; other++) {
    if ((before >> other & 1) && !board->is_done[other]) board->was_early[step] = 1;
  }
  board->is_done[step] = 1;
}

__global__ void device_step(Board* board, int step, Steps before) { take_step(board, step, before); }

class Program {
 public:
  Program(Board* board, unsigned seed) : board(board), seed(seed), takes_turns(seed % 3 != 0) {}

  void run() {
    std::memset(board, 0, sizeof *board);
    board->one = 1;
    std::mt19937 random(seed);
    for (int index = 0; index < threads; index++) streams[1 + index] = {hipStreamPerThread, true, 0};
    for (int index = 1 + threads; index < stream_count; index++) make_stream(index, random);
    for (Event& event : event_list) OK(hipEventCreateWithFlags(&event.handle, random() % 2 * hipEventDisableTiming));
    for (int index = 0; index < threads * actions_per_thread; index++) turns.push_back(index % threads);
    std::shuffle(turns.begin(), turns.end(), random);

    std::vector<std::thread> submitters;
    for (int thread = 0; thread < threads; thread++) submitters.emplace_back(&Program::submit, this, thread, random());
    for (std::thread& submitter : submitters) submitter.join();

    if (takes_turns) std::shuffle(gates.begin(), gates.end(), random);
    for (int gate : gates) {
      if (takes_turns) await_ungated_steps();
      std::lock_guard lock(mutex);
      closed &= ~(1ull << gate);
      changed.notify_all();
    }
    OK(hipDeviceSynchronize());
    for (int step = 0; step < step_count; step++) require(board->is_done[step] && !board->was_early[step], step);
    for (int index = 1 + threads; index < stream_count; index++) OK(hipStreamDestroy(streams[index].handle));
    for (Event& event : event_list) OK(hipEventDestroy(event.handle));
  }

 private:
  // The legacy stream, each thread's own, and the ones that were made.
  static constexpr int stream_count = 1 + threads + made_streams;
  struct Stream { hipStream_t handle; bool is_blocking; Steps steps; };
  struct Event { hipEvent_t handle; bool is_taken; Steps steps; };
  struct HostStep { Program* program; int step; Steps before; };

  void require(bool condition, int step) {
    if (!condition) std::fprintf(stderr, "seed %u, step %d\n", seed, step);
    EXPECT(condition);
  }

  void make_stream(int index, std::mt19937& random) {
    streams[index] = {nullptr, random() % 3 != 0, 0};
    unsigned flags = streams[index].is_blocking ? hipStreamDefault : hipStreamNonBlocking;
    OK(hipStreamCreateWithFlags(&streams[index].handle, flags));
  }

  // What a new operation on the stream comes after.
  Steps predecessors(int index) const {
    if (index == 0) return streams[0].steps | blocking_steps;
    return streams[index].steps | (streams[index].is_blocking ? streams[0].steps : 0);
  }

  void submit(int thread, unsigned thread_seed) {
    std::mt19937 random(thread_seed);
    for (int action = 0; action < actions_per_thread; action++) {
      std::unique_lock lock(mutex);
      if (takes_turns) changed.wait(lock, [&] { return turns[turn] == thread; });
      const int choices[] = {0, 1 + thread, 1 + threads + int(random() % made_streams)};
      act(choices[std::min<int>(random() % 5, 2)], random, lock);
      turn++;
      changed.notify_all();
    }
  }

  // The model is read before the call and written after it, so it holds only edges that HIP promises.
  void act(int index, std::mt19937& random, std::unique_lock<std::mutex>& lock) {
    const hipStream_t stream = streams[index].handle;
    Event& event = event_list[random() % events];
    Steps steps = predecessors(index);
    auto call = [&](auto function) {
      lock.unlock();
      hipError_t result = function();
      lock.lock();
      return result;
    };
    int kind = random() % 16;
    if (kind < 9) {
      int step = step_count++;
      HostStep* host_step = &(host_steps[step] = {this, step, steps});
      void* flag = (void*)&board->is_done[step];
      if (kind < 2) gates.push_back(step), closed |= 1ull << step;
      OK(call([&] {
        if (kind < 3) return hipLaunchHostFunc(stream, run_host_step, host_step);
        if (kind == 3) return hipStreamAddCallback(stream, run_callback, host_step, 0);
        if (kind == 4) return hipMemsetAsync(flag, 1, 1, stream);
        device_step<<<1, 1, 0, stream>>>(board, step, steps);
        return hipGetLastError();
      }));
      steps |= 1ull << step;
    } else if (kind < 11) {
      // Without turns, nobody could tell which of two records a wait has seen.
      if (!takes_turns && std::exchange(event.is_taken, true)) return;
      OK(call([&] { return hipEventRecord(event.handle, stream); }));
      event.steps = steps;
    } else if (kind < 14) {
      steps |= event.steps;
      OK(call([&] { return hipStreamWaitEvent(stream, event.handle, 0); }));
    } else if (kind == 14) {
      Steps covered = index == 0 ? steps : streams[index].steps;
      hipError_t answer = call([&] { return hipStreamQuery(stream); });
      EXPECT(answer == hipSuccess || answer == hipErrorNotReady);
      for (int step = 0; step < step_count; step++)
        require(answer || !(covered >> step & 1) || board->is_done[step], step);
      return;
    } else {
      if (!takes_turns || index <= threads) return;
      OK(hipStreamDestroy(stream));
      return make_stream(index, random);
    }
    streams[index].steps |= steps;
    if (streams[index].is_blocking) blocking_steps |= steps;
  }

  static void run_host_step(void* data) {
    auto [program, step, before] = *static_cast<HostStep*>(data);
    std::unique_lock lock(program->mutex);
    while (program->closed >> step & 1) program->changed.wait(lock);
    take_step(program->board, step, before);
  }

  static void run_callback(hipStream_t, hipError_t status, void* data) {
    OK(status);
    run_host_step(data);
  }

  void await_ungated_steps() {
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    for (int step = 0; step < step_count; step++) {
      bool is_held = (host_steps[step].before | 1ull << step) & closed;
      while (!is_held && !board->is_done[step]) {
        require(std::chrono::steady_clock::now() < deadline, step);
        std::this_thread::sleep_for(std::chrono::microseconds(10));
      }
      require(!is_held || !board->is_done[step], step);
    }
  }

  Board* const board;
  const unsigned seed;
  const bool takes_turns;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<int> turns, gates;
  int turn = 0, step_count = 0;
  Steps closed = 0, blocking_steps = 0;
  Stream streams[stream_count] = {};
  Event event_list[events] = {};
  HostStep host_steps[max_steps];
};

int main(int count, char** words) {
  unsigned programs = count > 1 ? std::atoi(words[1]) : 300, first_seed = count > 2 ? std::atoi(words[2]) : 1;
  Board* board;
  OK(hipHostMalloc((void**)&board, sizeof *board, 0));
  // Some runtimes wait for the whole device when they load a kernel.
  device_step<<<1, 1>>>(board, 0, 0);
  OK(hipDeviceSynchronize());
  for (unsigned seed = first_seed; seed < first_seed + programs; seed++) Program(board, seed).run();
  OK(hipHostFree(board));
  std::printf("%u programs kept their order\n", programs);
}
