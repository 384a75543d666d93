# The flags and steps of real Makefiles. `make -f THIS VPATH=ITS_FOLDER` builds the programs and runs them.
HIPFLAGS = --offload-arch=gfx90a --offload-arch=gfx1100 -munsafe-fp-atomics -mllvm -amdgpu-function-calls=false \
	-Wall -Wextra -Werror
STRICT = -Wall -Wextra -Wpedantic -Werror $(shell hipconfig --cpp_config)
PROGRAMS = direct shared separate emitted host

check: $(PROGRAMS) fill.co
	for program in $(PROGRAMS); do ./$$program || exit; done
	./direct fill.co
	grep -q triple.cu fill.d

main.o: main.c
	gcc -std=c11 $(STRICT) -c $< -o $@

host: host.cpp
	g++ -std=c++11 $(STRICT) $< -L$(shell hipconfig --path)/lib -Wl,-rpath,$(shell hipconfig --path)/lib -lhiprtc -o $@

# A source as Windows saves it, under a name with a space, given in a response file, with hardening and fast maths.
direct: fill.hip main.c
	{ printf '\357\273\277'; sed 's/$$/\r/' $<; } > 'my fill.cpp'
	printf '"my fill.cpp"\r\n-I "%s"\r\n' '$(dir $<)' > flags.rsp
	hipcc $(HIPFLAGS) -g -O2 -ffast-math -fcf-protection -fstack-protector-strong -D_FORTIFY_SOURCE=2 \
		-D_GLIBCXX_ASSERTIONS -march=native -pthread @flags.rsp $(word 2,$^) -o $@

fill.o: fill.hip
	hipcc $(HIPFLAGS) -fPIC -fvisibility=default -MMD -MP -c $< -o $@

shared: fill.o main.o
	hipcc $(HIPFLAGS) -shared fill.o -o libfill.so
	hipcc main.o -L. -lfill -Wl,-rpath,'$$ORIGIN' -o $@

fill.co: fill.hip
	hipcc $(HIPFLAGS) --genco --offload-compress $< -o $@

fill.rdc.o: fill.hip
	hipcc $(HIPFLAGS) -fgpu-rdc -fPIC -DSEPARATE -c $< -o $@

triple.rdc.o: triple.cu
	hipcc $(HIPFLAGS) -fgpu-rdc -fPIC -O0 -c $< -o $@

separate: fill.rdc.o triple.rdc.o main.o
	ar rcs libtriple.a triple.rdc.o
	hipcc $(HIPFLAGS) -fgpu-rdc main.o fill.rdc.o -L. -ltriple -o $@

emitted: fill.rdc.o triple.rdc.o main.o
	hipcc $(HIPFLAGS) -fgpu-rdc --emit-static-lib fill.rdc.o triple.rdc.o -o libemitted.a
	gcc main.o -L. -lemitted -L$(shell hipconfig --path)/lib -Wl,-rpath,$(shell hipconfig --path)/lib -lamdhip64 -o $@
