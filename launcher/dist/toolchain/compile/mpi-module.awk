# Reads an MPI's headers, and prints the module mpi: what mpif.h declares, and a name for each routine
# that it leaves out, so that a program can list the routine after ONLY.

FILENAME ~ /(mpif[^\/]*|mpiof)\.h$/ {
  sub(/!.*/, "")
  count = split(tolower($0), words, /[^a-z0-9_]+/)
  for (at = 1; at <= count; at++) declared[words[at]] = 1
  next
}

match($0, /(^|[ \t])int[ \t]+P?MPI_[A-Za-z0-9_]+[ \t]*\(/) {
  name = tolower(substr($0, RSTART, RLENGTH))
  gsub(/^[ \t]*int[ \t]+|[ \t]*\($/, "", name)
  if (!(name in found)) routines[found[name] = ++total] = name
}

END {
  print "module mpi\n  include 'mpif.h'"
  for (at = 1; at <= total; at++) if (!(routines[at] in declared)) print "  external " routines[at]
  print "end module"
}
