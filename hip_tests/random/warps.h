// Random kernels whose lanes work together, each with a model that runs it in lock step on the host.
//
// Every expression and statement is made once, as its source text and as a function for the model. The kernels have no
// races: a warp owns one slice of each memory until the next barrier, lanes that write one cell at once write one value, and
// `sync_warp` stands on both sides of each access. Lanes of an `if` and of its `else` have no order, so only the former
// touch memory.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace warps {

using std::string;
using std::to_string;
using u32 = unsigned;
using u64 = unsigned long long;

#ifndef WARP_SIZE
#define WARP_SIZE 32
#endif
constexpr u32 warp = WARP_SIZE;

// A slice has room for two warps' cells from each of two pointers, which are at most as many apart.
constexpr u32 max_warps = 3, max_threads = warp * max_warps, slice = 4 * warp, cells = max_warps * slice, totals = 4, variables = 4;

using Mask = std::bitset<max_threads>;
using Values = std::array<u32, max_threads>;

// What a block computes on.
struct State {
  u32 threads, *a, *b, *total;
  std::array<u32, cells> shared{};
  std::array<Values, variables> variable{};
  // The rounds of the loops that are open, and the barriers that have been passed.
  std::vector<u32> rounds;
  u32 phase = 0;
  Mask continued;

  u32 slice_of(u32 id) const { return (id / warp + phase) % ((threads + warp - 1) / warp) * slice; }
};

struct Expression {
  string text;
  std::function<Values(State&, Mask)> model;
};

struct Statement {
  string text;
  // It takes the lanes that leave by `break` or `continue` out of the mask.
  std::function<void(State&, Mask&)> model;
};

template <class Function> void for_each(Mask mask, Function function) {
  for (u32 id = 0; id < max_threads; id++)
    if (mask[id]) function(id);
}

template <class Function> Values in_each(Mask mask, Function function) {
  Values values{};
  for_each(mask, [&](u32 id) { values[id] = function(id); });
  return values;
}

inline u64 warp_of(Mask mask, u32 id) { return (mask >> id / warp * warp & Mask(~0ull >> (64 - warp))).to_ullong(); }

inline Mask where(Mask mask, const Values& values) {
  Mask found;
  for_each(mask, [&](u32 id) { found[id] = values[id] != 0; });
  return found;
}

class Generator {
 public:
  explicit Generator(uint64_t seed) : random(seed) {}

  Statement kernel() { return block({3, 0, true, true}, 9); }

 private:
  struct Scope {
    int depth;
    u32 loops;
    // All threads of the block are here; memory may be used; the innermost loop may be left early.
    bool is_whole, has_memory, may_leave = false;
  };

  // Not the standard's distributions, whose results differ between libraries.
  u32 below(u32 limit) { return random() % limit; }
  static string number(u32 value) { return to_string(value) + "u"; }
  static string name(u32 variable) { return "v" + to_string(variable); }

  template <class Function> static Expression leaf(string text, Function function) {
    return {text, [=](State& state, Mask mask) { return in_each(mask, [&](u32 id) { return function(state, id); }); }};
  }

  // The function sees its operands in all lanes.
  template <class Function> static Expression combine(string text, Expression a, Expression b, Function function) {
    return {text, [=](State& state, Mask mask) {
              const Values left = a.model(state, mask), right = b.model(state, mask);
              return in_each(mask, [&](u32 id) { return u32(function(left, right, id, mask)); });
            }};
  }

  Expression expression(Scope scope, int depth) {
    if (depth == 0 || below(6) == 0) {
      const u32 kind = below(8), constant = below(2) ? below(40) : u32(random()), index = below(variables);
      if (kind == 0) return leaf(number(constant), [=](State&, u32) { return constant; });
      if (kind == 1) return leaf("id", [](State&, u32 id) { return id; });
      if (kind == 2 && scope.loops) {
        const u32 loop = below(scope.loops);
        return leaf("i" + to_string(loop), [=](State& state, u32) { return state.rounds[loop]; });
      }
      return leaf(name(index), [=](State& state, u32 id) { return state.variable[index][id]; });
    }
    const Expression a = expression(scope, depth - 1), b = expression(scope, depth - 1);
    const string both = a.text + ", " + b.text + ")";
#define INFIX(sign) combine("u32(" + a.text + " " #sign " " + b.text + ")", a, b, [](auto& x, auto& y, u32 id, Mask) { return x[id] sign y[id]; })
    switch (below(11)) {
      case 0: return INFIX(-);
      case 1: return INFIX(^);
      case 2: return INFIX(*);
      case 3: return INFIX(<);
      case 4:
        return combine("ballot_of(" + both, a, b, [](auto& x, auto& y, u32 id, Mask mask) {
          const u64 lanes = warp_of(where(mask, in_each(mask, [&](u32 other) { return (x[other] ^ y[other]) & 4; })), id);
          return lanes + 3 * (lanes >> 32);
        });
      case 5:
        return combine("from_active_lane(" + both, a, b, [](auto& x, auto& y, u32 id, Mask mask) {
          const u64 active = warp_of(mask, id), later = active & ~0ull << y[id] % warp;
          return x[id / warp * warp + __builtin_ctzll(later ? later : active)];
        });
      case 6:
        return combine("votes_of(" + both, a, b, [](auto& x, auto& y, u32 id, Mask mask) {
          const auto lanes = [&](const Values& values, u32 modulus) {
            return warp_of(where(mask, in_each(mask, [&](u32 other) { return values[other] % modulus == 0; })), id);
          };
          return (lanes(x, 13) != 0) + 2 * (lanes(y, 11) == 0);
        });
      case 7:
        return combine("first_of(" + both, a, b, [](auto& x, auto& y, u32 id, Mask mask) {
          return x[id / warp * warp + __builtin_ctzll(warp_of(mask, id))] + y[id];
        });
      default: return INFIX(+);
    }
#undef INFIX
  }

  // Often the lane's own number, as in real code, so that compilers can reason about it.
  Expression condition(Scope scope) {
    const u32 kind = below(4), limit = below(warp), bit = 1 << below(5);
    if (kind == 0) return leaf("lane < " + number(limit), [=](State&, u32 id) { return id % warp < limit; });
    if (kind == 1) return leaf("lane != " + number(limit), [=](State&, u32 id) { return id % warp != limit; });
    const Expression value = expression(scope, 1);
    return combine(value.text + " & " + number(bit), value, value, [=](auto& x, auto&, u32 id, Mask) { return x[id] & bit; });
  }

  // A cell of the warp's slice. No two lanes have the same one, unless it is only read.
  struct Cell {
    string text;
    std::function<u32*(State&, u32 id)> model;
  };
  Cell cell(bool is_read) {
    const u32 memory = below(3), kind = below(is_read ? 5 : 3), offset = below(2) ? below(3) : below(warp + 1), odd = 2 * below(16) + 1;
    const u32 variable = below(variables);
    const string indices[] = {"lane + " + number(offset), "lane ^ " + number(offset), "(lane * " + number(odd) + " + 1) % warp",
                              number(offset), name(variable) + " % (2 * warp)"};
    return {string(std::array{"a", "b", "shared"}[memory]) + "[own + (" + indices[kind] + ")]", [=](State& state, u32 id) {
              const u32 lane = id % warp, index[] = {lane + offset, lane ^ offset, (lane * odd + 1) % warp, offset, state.variable[variable][id] % (2 * warp)};
              return std::array{state.a, state.b, state.shared.data()}[memory] + state.slice_of(id) + index[kind];
            }};
  }

  Statement access(Scope scope) {
    const u32 kind = below(7), to = below(variables), constant = u32(random());
    const Cell own = cell(false), any = cell(true);
    const Expression value = expression(scope, 1);
    // Each lane does this, with the value of the expression.
    const auto each = [&](string text, auto function) {
      return Statement{"sync_warp();\n" + text + "\nsync_warp();\n", [=](State& state, Mask& mask) {
                         const Values values = value.model(state, mask);
                         for_each(mask, [&](u32 id) { function(state, id, values[id]); });
                       }};
    };
    switch (kind) {
      case 0:
      case 1: return each(own.text + " = " + value.text + ";", [=](State& state, u32 id, u32 x) { *own.model(state, id) = x; });
      case 2: return each(any.text + " = " + number(constant) + ";", [=](State& state, u32 id, u32) { *any.model(state, id) = constant; });
      case 3: return each("atomicAdd(&" + any.text + ", " + value.text + ");", [=](State& state, u32 id, u32 x) { *any.model(state, id) += x; });
      case 4:
        return each(name(to) + " = atomicExch(&" + own.text + ", " + value.text + ");", [=](State& state, u32 id, u32 x) {
          state.variable[to][id] = std::exchange(*own.model(state, id), x);
        });
      default: return each(name(to) + " += " + any.text + ";", [=](State& state, u32 id, u32) { state.variable[to][id] += *any.model(state, id); });
    }
  }

  // All lanes use a cell, then some write it, and then all read it. To one thread alone, some of that seems needless.
  Statement overwrite(Scope scope) {
    const Cell place = cell(true);
    const Expression test = condition(scope);
    const bool reads_first = below(3) == 0, reads_last = below(2);
    const u32 first = u32(random()), second = u32(random()), to = below(variables);
    const string read = name(to) + " += *place;\n";
    return {"{\nu32* const place = &" + place.text + ";\nconst bool some = " + test.text + ";\nsync_warp();\n" +
                (reads_first ? read : "*place = " + number(first) + ";\n") + "sync_warp();\nif (some) *place = " + number(second) +
                ";\nsync_warp();\n" + (reads_last ? read : "") + "sync_warp();\n}\n",
            [=](State& state, Mask& mask) {
              std::array<u32*, max_threads> places;
              for_each(mask, [&](u32 id) { places[id] = place.model(state, id); });
              const Mask some = where(mask, test.model(state, mask));
              const auto read = [&](u32 id) { state.variable[to][id] += *places[id]; };
              for_each(mask, [&](u32 id) { reads_first ? read(id) : void(*places[id] = first); });
              for_each(some, [&](u32 id) { *places[id] = second; });
              for_each(reads_last ? mask : Mask(), read);
            }};
  }

  // One lane sets a variable, and a shuffle gives it to the others.
  Statement ticket() {
    const u32 to = below(variables), step = 1 + below(9);
    const Cell counter = cell(true);
    const string type = std::array{"unsigned", "int", "unsigned long long", "long long"}[below(4)];
    return {"{\nconst int leader = __builtin_ctzll(active_lanes());\n" + type + " ticket;\nsync_warp();\nif (lane == leader) ticket = atomicAdd(&" +
                counter.text + ", " + number(step) + ");\nsync_warp();\n" + name(to) + " ^= u32(BROADCAST(ticket, leader));\n}\n",
            [=](State& state, Mask& mask) {
              u32 ticket = 0;
              for_each(mask, [&](u32 id) {
                if (id % warp == u32(__builtin_ctzll(warp_of(mask, id)))) ticket = (*counter.model(state, id) += step) - step;
                state.variable[to][id] ^= ticket;
              });
            }};
  }

  // An atomic on a cell that all warps share, whose order makes no difference.
  Statement tally(Scope scope) {
    const u32 kind = below(totals);
    const Expression value = expression(scope, 1);
    return {string(std::array{"atomicAdd", "atomicXor", "atomicMax", "atomicSub"}[kind]) + "(total + " + to_string(kind) + ", " + value.text + ");\n",
            [=](State& state, Mask& mask) {
              const Values x = value.model(state, mask);
              u32& total = state.total[kind];
              for_each(mask, [&](u32 id) { total = std::array{total + x[id], total ^ x[id], std::max(total, x[id]), total - x[id]}[kind]; });
            }};
  }

  Statement branch(Scope scope) {
    const Expression test = condition(scope);
    const Statement then = block({scope.depth - 1, scope.loops, false, scope.has_memory}, 1 + below(3));
    const Statement otherwise = block({scope.depth - 1, scope.loops, false, false}, below(3) / 2);
    return {"sync_warp();\nif (" + test.text + ") {\n" + then.text + "} else {\nkeep_apart();\n" + otherwise.text + "keep_apart();\n}\nsync_warp();\n", [=](State& state, Mask& mask) {
              Mask taken = where(mask, test.model(state, mask)), others = mask & ~taken;
              then.model(state, taken);
              otherwise.model(state, others);
            }};
  }

  Statement loop(Scope scope) {
    const bool is_whole = scope.is_whole && below(2);
    const u32 rounds = 1 + below(3), variable = below(variables);
    const string counter = "i" + to_string(scope.loops);
    const Statement body = block({scope.depth - 1, scope.loops + 1, is_whole, scope.has_memory, !is_whole}, 2 + below(2));
    return {"for (u32 " + counter + " = 0, end = " + (is_whole ? number(rounds) : name(variable) + " % 5") + "; " + counter + " < end; " + counter +
                "++) {\n" + body.text + "}\nsync_warp();\n",
            [=](State& state, Mask& mask) {
              const Values ends = in_each(mask, [&](u32 id) { return is_whole ? rounds : state.variable[variable][id] % 5; });
              const Mask outer = std::exchange(state.continued, Mask());
              state.rounds.push_back(0);
              for (Mask inside = mask;; state.rounds.back()++) {
                inside = where(inside, in_each(inside, [&](u32 id) { return state.rounds.back() < ends[id]; }));
                if (inside.none()) break;
                body.model(state, inside);
                inside |= std::exchange(state.continued, Mask());
              }
              state.rounds.pop_back();
              state.continued = outer;
            }};
  }

  Statement leave(Scope scope) {
    const Expression test = condition(scope);
    const bool breaks = below(2);
    return {"if (" + test.text + (breaks ? ") break;\n" : ") continue;\n"), [=](State& state, Mask& mask) {
              const Mask leaving = where(mask, test.model(state, mask));
              mask &= ~leaving;
              if (!breaks) state.continued |= leaving;
            }};
  }

  Statement statement(Scope scope) {
    const u32 kind = below(16);
    if (kind < 3 && scope.depth) return branch(scope);
    if (kind >= 3 && kind < 5 && scope.depth) return loop(scope);
    if (kind == 5 && scope.may_leave) return leave(scope);
    if (kind == 5 && scope.is_whole) return {"__syncthreads();\nown = (own + slice) % end_of_slices;\n", [](State& state, Mask&) { state.phase++; }};
    if (kind == 6) return tally(scope);
    if (kind == 7 && scope.has_memory) return ticket();
    if (kind >= 8 && kind < 10 && scope.has_memory) return overwrite(scope);
    if (kind >= 10 && kind < 14 && scope.has_memory) return access(scope);
    const u32 to = below(variables);
    const Expression value = expression(scope, 2);
    return {name(to) + " += " + value.text + ";\n", [=](State& state, Mask& mask) {
              const Values values = value.model(state, mask);
              for_each(mask, [&](u32 id) { state.variable[to][id] += values[id]; });
            }};
  }

  Statement block(Scope scope, u32 count) {
    std::vector<Statement> statements;
    string text;
    while (statements.size() < count) text += statements.emplace_back(statement(scope)).text;
    return {text, [=](State& state, Mask& mask) {
              for (const Statement& each : statements)
                if (mask.any()) each.model(state, mask);
            }};
  }

  std::mt19937_64 random;
};

}  // namespace warps
