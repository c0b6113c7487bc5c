# The CMakeLists.txt of a project that asks for MPI in the usual way.
cmake_minimum_required(VERSION 3.20)
project(halo C)
find_package(MPI REQUIRED)
add_executable(halo halo.c)
target_link_libraries(halo MPI::MPI_C m)
