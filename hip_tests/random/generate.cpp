// Writes a HIP program of random kernels, which checks each against the host: generate threads|warps FIRST COUNT.
// A kernel depends on its seed alone, so one that differs can be generated again by itself.
//
// warps.h makes the kernels whose lanes work together. This file makes those in which each thread computes alone, and
// which run on the host as they stand. None has undefined behaviour: expressions have no effects, and support.h wraps
// the operations that could overflow.
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "warps.h"

using std::string;
using std::to_string;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random(seed), seed(seed) {}

  void write() {
    std::cout << "namespace random" << seed << " {\n";
    structure();
    std::cout << "constexpr " << type() << " table[5] = {" << below(100) << ", 1, " << below(128) << ", 0, 77};\n";
    for (helpers = 0; helpers < 2; helpers++) helper();
    std::cout << "BOTH u64 run(u32 id, const u64* input) {\n";
    places = {"id"};
    for (int i = 0; i < 4; i++) declare("input[(id * " + to_string(below(3)) + " + " + to_string(i) + ") % inputs]");
    std::cout << "Record a{}, b{};\nRecord* p = &a;\n";
    add_fields({"a.", "b.", "p->"});
    leave = "return " + places[1] + ";";
    in_run = true;
    block(2, 6);
    std::cout << "return digest(a.digest(), b.digest(), " << places[1] << ", " << places[2] << ", " << places[3] << ", "
              << places[4] << ");\n}\n}\n";
  }

 private:
  // Not the standard's distributions, whose results differ between libraries.
  int below(int limit) { return int(random() % limit); }
  string pick(const std::vector<string>& choices) { return choices[below(int(choices.size()))]; }
  string type() { return pick({"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"}); }

  void structure() {
    std::cout << "struct " << (below(4) ? "" : "__attribute__((packed)) ") << "Record {\n";
    string all;
    for (int i = 0, count = 2 + below(4); i < count; i++) {
      const string name = "f" + to_string(i);
      const int kind = below(4);
      if (kind == 0) {
        std::cout << type() << ' ' << name << "[3];\n";
        fields.push_back(name + "[@]");
        all += ", " + name + "[0], " + name + "[1], " + name + "[2]";
        continue;
      }
      const bool wide = below(2);
      if (kind == 1) std::cout << pick({"i", "u"}) << (wide ? "64 " : "32 ") << name << " : " << 2 + below(wide ? 60 : 29);
      if (kind > 1) std::cout << (below(6) ? type() : "bool") << ' ' << name;
      std::cout << ";\n";
      fields.push_back(name);
      all += ", " + name;
    }
    std::cout << "BOTH u64 digest() const { return ::digest(0" << all << "); }\n};\n";
  }

  void helper() {
    std::cout << "BOTH " << (below(2) ? "__attribute__((noinline)) " : "") << "Record helper" << helpers
              << "(Record a, Record* p, " << type() << " x) {\n";
    places = {"x"};
    add_fields({"a.", "p->"});
    leave = "return *p;";
    block(1, 2);
    std::cout << "return a;\n}\n";
  }

  void add_fields(const std::vector<string>& owners) {
    for (const string& owner : owners)
      for (const string& field : fields) places.push_back(owner + field);
  }

  void declare(const string& value) {
    const string name = "v" + to_string(names++);
    std::cout << type() << ' ' << name << " = " << value << ";\n";
    places.push_back(name);
  }

  // Scalars are chosen more often than fields, so that the optimiser has values to work on.
  string place(int depth) {
    string name = places[below(below(2) && places.size() > 5 ? 5 : int(places.size()))];
    const size_t hole = name.find('@');
    if (hole == string::npos) return name;
    return name.replace(hole, 1, depth > 0 && below(2) ? "u32(" + expression(depth - 1) + ") % 3" : to_string(below(3)));
  }

  string constant() {
    const uint64_t power = uint64_t(1) << below(64), values[] = {random() % 9, random(), power, power - 1, 0 - random() % 300};
    const uint64_t value = values[below(5)];
    return type() + "(" + to_string(value) + "u)";
  }

  string expression(int depth) {
    if (depth == 0 || below(8) == 0) {
      if (below(4) == 0) return constant();
      return !counters.empty() && below(4) == 0 ? pick(counters) : "(+" + place(depth) + ")";
    }
    const string a = expression(depth - 1), b = expression(depth - 1), as = type();
    switch (below(10)) {
      case 0: return "(" + a + pick({" < ", " <= ", " == ", " != ", " && ", " || "}) + b + ")";
      case 1: return "(" + a + " ? " + b + " : " + expression(depth - 1) + ")";
      case 2: return as + "(" + a + pick({" & ", " | ", " ^ ", " & ~"}) + b + ")";
      case 3: return "(" + pick({"i8(", "u8(", "i16("}) + a + ")" + pick({" + ", " - ", " * "}) + "i16(" + b + "))";
      case 4: return pick({"quotient", "rest", "lesser", "distance", "saturated", "overflows"}) + "<" + as + ">(" + a + ", " + b + ")";
      case 5: return pick({"left", "right", "rotated"}) + "<" + as + ">(" + a + ", " + b + ")";
      case 6: return below(3) ? pick({"ones", "zeros", "swapped", "through_float"}) + "<" + as + ">(" + a + ")" : "table[u32(" + a + ") % 5]";
      default: return pick({"sum", "difference", "product"}) + "<" + as + ">(" + a + ", " + b + ")";
    }
  }

  void block(int depth, int statements) {
    const size_t outer = places.size();
    for (int i = 0; i < statements; i++) statement(depth);
    places.resize(outer);
  }

  void statement(int depth) {
    const string value = expression(2);
    switch (below(depth ? 12 : 7)) {
      case 0: return declare(value);
      case 1:
        if (!in_run) break;
        std::cout << pick({"a", "b", "*p"}) << " = Record(helper" << below(helpers) << '(' << pick({"a", "b", "*p"}) << ", "
                  << pick({"&a", "&b", "p"}) << ", " << value << "));\n";
        return;
      case 2:
        if (!in_run) break;
        std::cout << "p = " << value << " & 1 ? &a : &b;\n";
        return;
      case 3:
        std::cout << "if (u32(" << value << ") % 7 == 3) " << (counters.empty() ? leave : pick({"break;", "continue;", leave})) << '\n';
        return;
      case 7:
      case 8:
        std::cout << "if (" << value << " & 2) {\n";
        block(depth - 1, 2);
        std::cout << "} else {\n";
        block(depth - 1, below(3));
        std::cout << "}\n";
        return;
      case 9:
      case 10: return loop(depth, value);
      case 11:
        std::cout << "switch (" << type() << '(' << value << ") & 7) {\n";
        for (const char* label : {"case 0: case 5", "case 1", "case 3", "default"}) {
          std::cout << label << ": {\n";
          block(depth - 1, below(2));
          std::cout << (below(3) ? "} break;\n" : "}\n");
        }
        std::cout << "}\n";
        return;
    }
    std::cout << place(1) << pick({" = ", " = ", " ^= "}) << value << ";\n";
  }

  void loop(int depth, const string& value) {
    const string counter = "i" + to_string(names++) + "_";
    std::cout << "for (" << type() << ' ' << counter << " = 0, end = " << (below(2) ? "u32(" + value + ") % 9" : to_string(1 + below(4)))
              << "; " << counter << " < end; " << counter << "++) {\n";
    counters.push_back(counter);
    block(depth - 1, 2);
    counters.pop_back();
    std::cout << "}\n";
  }

  std::mt19937_64 random;
  uint64_t seed;
  std::vector<string> fields, places, counters;
  // The statement that returns early.
  string leave;
  int names = 0, helpers = 0;
  bool in_run = false;
};

int main(int count, char** words) {
  const string kind = count == 4 ? words[1] : "";
  if (kind != "threads" && kind != "warps") return std::cerr << "usage: generate threads|warps FIRST COUNT\n", 2;
  const uint64_t first = std::stoull(words[2]), end = first + std::stoull(words[3]);
  std::cout << "#include \"random/" << (kind == "warps" ? "warp_support" : "support") << ".h\"\n";
  string checks;
  for (uint64_t seed = first; seed < end; seed++) {
    const string number = to_string(seed), name = "random" + number;
    if (kind == "warps") {
      std::cout << "WARP_KERNEL_BEGIN(" << name << ")\n" << warps::Generator(seed).kernel().text << "WARP_KERNEL_END\n";
      checks += "wrong += differs(" + number + ", " + name + ");\n";
    } else {
      Generator(seed).write();
      checks += "wrong += differs<" + name + "::run>(" + number + ");\n";
    }
  }
  std::cout << "int main() {\nint wrong = 0;\n" << checks << "return wrong != 0;\n}\n";
}
