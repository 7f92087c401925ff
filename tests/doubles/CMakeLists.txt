# The target `doubles` is every C file here, with a --wrap option for each DOUBLE(...) in them.
# Link it to a program to give that program the simulated Windows. See doubles.h.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "_main\\.c$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
add_library(doubles OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(doubles PUBLIC ${libraries} rpcrt4)

set(pattern "\nDOUBLE\\([^,]+,[ \n]*([A-Za-z0-9_]+),")
foreach(source ${sources})
  file(READ "${source}" text)
  string(REGEX MATCHALL "${pattern}" definitions "${text}")
  foreach(definition ${definitions})
    string(REGEX REPLACE "${pattern}" "\\1" name "${definition}")
    # A function that its header declares as imported is called through the pointer __imp_NAME.
    target_link_options(doubles INTERFACE "LINKER:--wrap=${name},--wrap=__imp_${name}")
  endforeach()
endforeach()

# sbx_doubled_program(NAME SOURCE...): build/tests/doubles/NAME.exe
function(sbx_doubled_program name)
  add_executable(doubled-${name} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(doubled-${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(doubled-${name} PRIVATE doubles)
  target_link_options(doubled-${name} PRIVATE -municode)
  add_dependencies(tests doubled-${name})
endfunction()

foreach(program sbx sbx-setup sbx-runner)
  if(TARGET ${program})
    get_target_property(folder ${program} SOURCE_DIR)
    get_target_property(listed ${program} SOURCES)
    list(FILTER listed INCLUDE REGEX "_main\\.c$")
    cmake_path(ABSOLUTE_PATH listed BASE_DIRECTORY "${folder}")
    sbx_doubled_program(${program} "${listed}")
    get_target_property(windowed ${program} WIN32_EXECUTABLE)
    set_target_properties(doubled-${program} PROPERTIES WIN32_EXECUTABLE ${windowed})
  endif()
endforeach()

# A test's own program over the doubles: NAME_main.c gives NAME.exe.
file(GLOB mains CONFIGURE_DEPENDS *_main.c)
foreach(main ${mains})
  cmake_path(GET main STEM name)
  string(REGEX REPLACE "_main$" "" name ${name})
  sbx_doubled_program(${name} "${main}")
endforeach()
