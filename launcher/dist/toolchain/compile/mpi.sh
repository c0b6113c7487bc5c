# shellcheck shell=bash disable=SC2154
# The part of compile/flang for an MPI that gfortran has built. flang cannot read its modules, and may
# never finish trying. So a folder that comes first on the search path has others, made from mpif.h.

adapted_mpi=''

# Prints the first folder of the search path that has a file.
folder_with() {
  local at
  for at in "${!options[@]}"; do
    [[ ${options[at]} != -I || ! -f ${options[at + 1]}/$1 ]] || { echo "${options[at + 1]}" && return; }
  done
  return 1
}

# gfortran compresses its modules.
has_foreign_mpi() {
  local folder
  folder=$(folder_with mpi.mod) && cmp -sn 2 "$folder/mpi.mod" - <<<$'\x1F\x8B'
}

# make_mpi_modules HEADERS FOLDER
make_mpi_modules() {
  cp --no-preserve=mode "$1"/mpif*.h "$2" || return
  # Open MPI declares MPI_SIZEOF for quadruple precision, which flang may lack.
  [[ ! -f $2/mpif-sizeof.h ]] || sed -i '/^ *SUBROUTINE .*128_/I,/END SUBROUTINE/Id' "$2/mpif-sizeof.h"
  echo '! This hides a module that flang cannot read.' >"$2/mpi_f08.mod"
  awk -f "$here/mpi-module.awk" "$1"/mpi*.h >"$2/mpi.f90" &&
    "$flang" -fc1 -fsyntax-only -w -I "$1" -module-dir "$2" "$2/mpi.f90"
}

# They are kept by content in the user's cache, or made for this pass alone if that cannot be written.
adapt_mpi() {
  local headers cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/gantry/mpi made
  headers=$(folder_with mpif.h) || return
  adapted_mpi=$cache/$({ cat "$headers"/mpi*.h "$here"/mpi*; stat -Lc %Y "$flang"; } | sha256sum | head -c 32)
  if [[ ! -O $adapted_mpi ]]; then
    made=$(mkdir -p "$cache" 2>/dev/null && mktemp -d -p "$cache" 2>/dev/null) || made=$work
    make_mpi_modules "$headers" "$made" || adapted_mpi=''
    if [[ $made == "$work" ]]; then
      adapted_mpi=${adapted_mpi:+$work}
    else
      mv -T "$made" "$adapted_mpi" 2>/dev/null || rm -r "$made" # Another pass may have been faster.
    fi
  fi
  [[ -z $adapted_mpi ]] || options=(-I "$adapted_mpi" "${options[@]}")
}
