# sbx_library(NAME FOLDER...): every C file in the folders. A folder with `win` in its path is
# Windows code, and is left out of the native build. A file called *_main.c starts a program.
function(sbx_library name)
  set(sources)
  foreach(folder ${ARGN})
    if(WIN32 OR NOT folder MATCHES "(^|/)win($|/)")
      file(GLOB found CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.cpp")
      list(FILTER found EXCLUDE REGEX "_main\\.c$")
      list(APPEND sources ${found})
    endif()
  endforeach()
  add_library(${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY SBX_LIBRARIES ${name})
endfunction()

# sbx_program(NAME DESCRIPTION SOURCE...): a shipped executable in bin/, which starts at wmain and
# carries a version resource and a manifest.
function(sbx_program name description)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/version.rc.in" ${name}.rc @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/program.manifest" program.manifest COPYONLY)
  # By relative names and without CMake's own rule: windres mishandles paths with spaces.
  add_custom_command(
    OUTPUT ${name}.res.obj
    COMMAND "${CMAKE_RC_COMPILER}" -O coff ${name}.rc ${name}.res.obj
    DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/${name}.rc" "${CMAKE_CURRENT_BINARY_DIR}/program.manifest"
    VERBATIM)
  add_executable(${name} ${ARGN} ${name}.res.obj)
  target_link_options(${name} PRIVATE -municode)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# sbx_embed(TARGET SYMBOL FILE): the file's bytes and a final NUL, as `const char SYMBOL[]`.
function(sbx_embed target symbol file)
  cmake_path(ABSOLUTE_PATH file)
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
  add_custom_command(
    OUTPUT ${symbol}.c
    COMMAND "${CMAKE_COMMAND}" -DSYMBOL=${symbol} "-DFILE=${file}" -P "${script}"
    DEPENDS "${file}" "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE ${symbol}.c)
endfunction()
