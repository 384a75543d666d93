// The compilers run as children of a program that knows nothing of them.
#include <fcntl.h>
#include <hip/hiprtc.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include <filesystem>

#include "cases.h"

static hiprtcResult compile(const char* source, std::vector<char>* code = nullptr) {
  hiprtcProgram program;
  size_t size;
  EXPECT(!hiprtcCreateProgram(&program, source, "a.hip", 0, nullptr, nullptr));
  const hiprtcResult result = hiprtcCompileProgram(program, 0, nullptr);
  if (!code) return result;
  EXPECT(!result && !hiprtcGetCodeSize(program, &size));
  code->resize(size);
  return hiprtcGetCode(program, code->data());
}

static void compile_and_launch() {
  std::vector<char> code;
  EXPECT(!compile("extern \"C\" __global__ void store(int* out) { *out = 7; }", &code));
  EXPECT(compile("#error refused") == HIPRTC_ERROR_COMPILATION);
  hipModule_t module;
  hipFunction_t kernel;
  OK(hipModuleLoadData(&module, code.data()));
  OK(hipModuleGetFunction(&kernel, module, "store"));
  int* out = device_zeros<int>(1);
  void* arguments[] = {&out};
  OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(download(out, 1)[0] == 7);
}

CHILD(ignoring_children) {
  signal(SIGCHLD, SIG_IGN);
  compile_and_launch();
}

CHILD(reaping_all_children) {
  signal(SIGCHLD, [](int) { while (waitpid(-1, nullptr, WNOHANG) > 0) {} });
  compile_and_launch();
}

struct Folder {
  std::string path = std::filesystem::absolute("compiler_process.XXXXXX");
  Folder() { EXPECT(mkdtemp(path.data())); }
  ~Folder() { std::filesystem::remove_all(path); }
};

CASE(the_program_may_do_what_it_likes_with_sigchld) {
  for (const char* name : {"ignoring_children", "reaping_all_children"})
    child(name, "HIPZE_CACHE_DIR='" + Folder().path + "'");
}

// The compiler blocks reading a header that is a pipe, and the program ends meanwhile.
CHILD(ending_while_compiling) {
  const std::string pipe = std::getenv("PIPE");
  std::thread([=] { compile(("#include \"" + pipe + "\"").c_str()); }).detach();
  EXPECT(open(pipe.c_str(), O_WRONLY) >= 0);
  while (!std::filesystem::exists(pipe + ".held")) usleep(1000);
  std::_Exit(0);
}

CASE(a_compiler_ends_with_its_program) {
  Folder folder;
  const std::string pipe = folder.path + "/pipe";
  EXPECT(mkfifo(pipe.c_str(), 0600) == 0);
  std::thread program([&] { child("ending_while_compiling", "PIPE='" + pipe + "' TMPDIR='" + folder.path + "'"); });
  // While this end is open, the compiler never comes to the header's end.
  pollfd writer{-1, 0, 0};
  await([&] { return (writer.fd = open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0; });
  close(open((pipe + ".held").c_str(), O_CREAT, 0600));
  program.join();
  EXPECT(poll(&writer, 1, 30000) == 1 && writer.revents & POLLERR);
  close(writer.fd);
}
