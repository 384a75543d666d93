// A block that sees another's flag also sees what that block wrote before it, though it has the old values in its cache.
#include "check.h"

constexpr int PAIRS = 24, THREADS = 128, ROUNDS = 100;

struct Mailbox {
  int words[2][THREADS];
  int flags[2];
};

enum Form { fences, orderings };

template <Form form> __device__ void send(int& flag, int round) {
  if (form == fences) __threadfence();
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (form == fences) atomicExch(&flag, round);
  else __hip_atomic_store(&flag, round, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

template <Form form> __device__ void receive(int& flag, int round) {
  if (threadIdx.x == 0 && form == fences) {
    while (atomicAdd(&flag, 0) != round) {}
  } else if (threadIdx.x == 0) {
    while (__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) != round) {}
  }
  __syncthreads();
  if (form == fences) __threadfence();
}

// Two blocks take turns. Each thread reads what a thread of another warp wrote, and answers with one more.
template <Form form> __global__ void ping_pong(Mailbox* mailboxes, int* stale) {
  Mailbox& box = mailboxes[blockIdx.x / 2];
  const int own = blockIdx.x % 2, other = 1 - own, from = THREADS - 1 - threadIdx.x;
  for (int round = 1; round <= ROUNDS; round++) {
    receive<form>(box.flags[other], round - other);
    const int word = box.words[other][from];
    if (word != 2 * (round - 1) + own) atomicAdd(stale, 1);
    box.words[own][threadIdx.x] = word + 1;
    send<form>(box.flags[own], round);
  }
}

template <Form form> void check() {
  Mailbox* mailboxes = device_zeros<Mailbox>(PAIRS);
  int* stale = device_zeros<int>(1);
  ping_pong<form><<<2 * PAIRS, THREADS>>>(mailboxes, stale);
  OK(hipGetLastError());
  EXPECT(download(stale, 1)[0] == 0);
  for (const Mailbox& box : download(mailboxes, PAIRS)) EXPECT(box.words[1][0] == 2 * ROUNDS);
  OK(hipFree(mailboxes));
  OK(hipFree(stale));
}

int main() { check<fences>(), check<orderings>(); }
