// For tests of what kernels print.
#pragma once

#include <unistd.h>

#include <string>

#include "check.h"

#define TEN(part) part() part() part() part() part() part() part() part() part() part()
#define SEVENTY(part) TEN(part) TEN(part) TEN(part) TEN(part) TEN(part) TEN(part) TEN(part)
#define CONVERSION() "%d"
#define ARGUMENT() , 1

// What a stream of the process is given while `run` runs.
template <class Run> std::string captured(FILE* stream, Run run) {
  FILE* file = std::tmpfile();
  const int saved = dup(fileno(stream));
  dup2(fileno(file), fileno(stream));
  run();
  std::fflush(stream);
  dup2(saved, fileno(stream));
  std::string text(lseek(fileno(file), 0, SEEK_END), 0);
  text.resize(pread(fileno(file), text.data(), text.size(), 0));
  return text;
}
