# Gantry::Runtime is the library and its headers. Gantry::OpenMP adds clang's flags for target regions
# on GANTRY_OFFLOAD_TARGETS. Gantry::Command is the gantry command.
get_filename_component(_gantry_home "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(GANTRY_OFFLOAD_TARGETS x86_64-pc-linux-gnu CACHE STRING "What -fopenmp-targets= is given")

if(NOT TARGET Gantry::Runtime)
  add_library(Gantry::Runtime SHARED IMPORTED)
  set_target_properties(Gantry::Runtime PROPERTIES
    IMPORTED_LOCATION "${_gantry_home}/lib/libomptarget.so.22.1"
    IMPORTED_SONAME libomptarget.so.22.1
    INTERFACE_INCLUDE_DIRECTORIES "${_gantry_home}/include"
    INTERFACE_LINK_DIRECTORIES "${_gantry_home}/lib")

  # libomp has to come before libomptarget, as it does on clang's own command line.
  add_library(Gantry::OpenMP INTERFACE IMPORTED)
  set_target_properties(Gantry::OpenMP PROPERTIES
    INTERFACE_COMPILE_OPTIONS "-fopenmp;-fopenmp-targets=${GANTRY_OFFLOAD_TARGETS}"
    INTERFACE_LINK_OPTIONS "-fopenmp;-fopenmp-targets=${GANTRY_OFFLOAD_TARGETS}"
    INTERFACE_LINK_LIBRARIES "omp;Gantry::Runtime")

  add_executable(Gantry::Command IMPORTED)
  set_target_properties(Gantry::Command PROPERTIES IMPORTED_LOCATION "${_gantry_home}/bin/gantry")
endif()
unset(_gantry_home)
