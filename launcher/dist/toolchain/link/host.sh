# shellcheck shell=bash disable=SC2154
# The part of link/ld for the host device. Its runtime is objects, not an archive: the linker also sees
# libomp, and some of these replace its functions.

list_needed_symbols
[[ $* == */lib/host/environment.o* ]] || before+=("$libraries/host/environment.o")

# Only flang's code calls these on a processor.
if needs '^__kmpc_(target_init|parallel_60|[a-z_]*static_loop_)' && [[ $* != */lib/host/host_fortran.o* ]]; then
  before+=("$libraries/host/host_fortran.o")
fi

# Output goes to the program's units through the host. flang's library calls the same functions itself,
# so ours come after it once more.
if needs '^_FortranA(io|Stop)'; then
  after+=("@$libraries/host/fortran.options" "$libraries/libgantry-rpc.a" -lc)
fi

# A process has one runtime of a sanitizer's: the program's, which the image finds as it loads.
for at in "${!arguments[@]}"; do
  [[ ! ${arguments[at]} =~ libclang_rt\.[a-z]*san(_cxx|_standalone|_standalone_cxx)?(-x86_64)?\.a(\.syms)?$ ]] || unset 'arguments[at]'
done
! needs '^__[a-z]*san_|^__sanitizer_' || after+=(--unresolved-symbols=ignore-all)

# The image counts with a runtime of its own, which only this symbol brings in.
[[ $* != *libclang_rt.profile* ]] || before+=(-u __llvm_profile_runtime)
