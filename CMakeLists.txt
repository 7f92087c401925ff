cmake_minimum_required(VERSION 3.24)
project(sbx-conform VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)
include(cmake/targets.cmake)

enable_testing()
foreach(folder common reports fixtures attacks sandbox conformance tests)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
