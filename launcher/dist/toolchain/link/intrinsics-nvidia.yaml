# The math intrinsics that become calls of device/math/real.c.
function: { source: '^llvm\.(a?(sin|cos|tan)h?|atan2|(exp|log)(2|10)?|pow)\.(f32|f64)$', transform: '__gantry_\1_\5' }
# And of device/libc/arithmetic.c.
function: { source: '^llvm\.(ll?(round|rint))\.(i32|i64)\.(f32|f64)$', transform: '__gantry_\1_\3_\4' }
