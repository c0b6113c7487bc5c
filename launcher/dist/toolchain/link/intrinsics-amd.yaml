# The math intrinsics that become calls of device/math/real.c. AMD's back end has the other ones of
# single precision, and its math library is written with them.
function: { source: '^llvm\.(a?(sin|cos|tan)h?|atan2|(exp|log)(2|10)?|pow)\.f64$', transform: '__gantry_\1_f64' }
function: { source: '^llvm\.(a(sin|cos|tan)|(sin|cos)h|tanh?|atan2)\.f32$', transform: '__gantry_\1_f32' }
