# Prepares flang's LLVM IR for a GPU's link.

# It passes complex numbers in other ways than clang, so its calls go to device/math/flang_calls.ll.in.
s/@(c(abs|a?(sin|cos|tan)h?|exp|log|pow|sqrt)f?|__divsc3)\(/@__gantry_fortran_\1(/
s/@__ocml_(c(abs|sin|cos|tanh?|exp|log|sqrt)_f(32|64))\(/@__gantry_fortran_\1(/

# It does not look at what malloc returns.
s/@malloc\(/@__gantry_fortran_malloc(/

# It exports every procedure, so that the optimiser could drop none.
/^define (internal|private|linkonce|weak|available_externally|dso_local|hidden|protected)/!s/^define /&hidden /
