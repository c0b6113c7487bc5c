# Gantry::Runtime is the library and its headers. Gantry::OpenMP adds the flags and the device runtime
# for target regions on GANTRY_OFFLOAD_TARGETS. Gantry::Command is the gantry command.
get_filename_component(_gantry_home "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(GANTRY_OFFLOAD_TARGETS x86_64-pc-linux-gnu CACHE STRING
  "The devices to build for: host, chips such as sm_90 and gfx942, or triples")

# Quotes each line as a word, in one option that CMake neither splits nor thins out.
function(_gantry_as_option result lines)
  string(STRIP "${lines}" lines)
  string(REGEX REPLACE "([\\\"])" "\\\\\\1" lines "${lines}")
  string(REPLACE "\n" "\" \"" lines "${lines}")
  set(${result} "SHELL:\"${lines}\"" PARENT_SCOPE)
endfunction()

# Only LLVM 22 can use the device runtime. Another version gets the bare options for offloading.
function(_gantry_add_options language)
  string(REPLACE ";" "," targets "${GANTRY_OFFLOAD_TARGETS}")
  set(printed "-fopenmp\n-fopenmp-targets=${targets}\n\n")
  if(CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$" AND CMAKE_${language}_COMPILER_VERSION MATCHES "^22\\.")
    separate_arguments(flags UNIX_COMMAND "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}")
    execute_process(
      COMMAND "${_gantry_home}/libexec/toolchain/print-flags" ${language} "${targets}" "${CMAKE_${language}_COMPILER}" ${flags}
      OUTPUT_VARIABLE printed ERROR_VARIABLE cause RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "Gantry cannot build ${language} for ${targets}. ${cause}")
    endif()
  endif()
  string(REGEX REPLACE "\n\n.*" "" for_compiling "${printed}")
  string(REPLACE "\n\n" "\n" for_linking "${printed}")
  _gantry_as_option(for_compiling "${for_compiling}")
  _gantry_as_option(for_linking "${for_linking}")
  set_property(TARGET Gantry::OpenMP APPEND PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${language}>:${for_compiling}>")
  set_property(TARGET Gantry::OpenMP APPEND PROPERTY INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:${language}>:${for_linking}>")
endfunction()

if(NOT TARGET Gantry::Runtime)
  add_library(Gantry::Runtime SHARED IMPORTED)
  set_target_properties(Gantry::Runtime PROPERTIES
    IMPORTED_LOCATION "${_gantry_home}/lib/libomptarget.so.22.1"
    IMPORTED_SONAME libomptarget.so.22.1
    INTERFACE_INCLUDE_DIRECTORIES "${_gantry_home}/include"
    INTERFACE_LINK_DIRECTORIES "${_gantry_home}/lib")

  # libomp has to come before libomptarget, as it does on clang's own command line.
  add_library(Gantry::OpenMP INTERFACE IMPORTED)
  set_target_properties(Gantry::OpenMP PROPERTIES INTERFACE_LINK_LIBRARIES "omp;Gantry::Runtime")
  _gantry_add_options(C)
  _gantry_add_options(CXX)
  _gantry_add_options(Fortran)

  add_executable(Gantry::Command IMPORTED)
  set_target_properties(Gantry::Command PROPERTIES IMPORTED_LOCATION "${_gantry_home}/bin/gantry")
endif()
unset(_gantry_home)
