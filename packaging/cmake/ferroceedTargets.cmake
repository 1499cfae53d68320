# The imported targets, for find_package and for FetchContent.
#
#   ferroceed::shared     libferroceed.so ahead of libceed.so, if that is found
#   ferroceed::static     libferroceed.a with libceed.a, if that is found
#   ferroceed::ferroceed  the first of those two that exists
#   ferroceed::command    the program

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.31)

# libCEED has no CMake package. Its header and both libraries come from one prefix, so that precisions
# and versions cannot mix.
function(_ferroceed_find_libceed)
  if(CEED_DIR)
    set(prefix "${CEED_DIR}")
  elseif(NOT "$ENV{CEED_DIR}" STREQUAL "")
    set(prefix "$ENV{CEED_DIR}")
  else()
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
      pkg_get_variable(hint ceed includedir)
    endif()
    find_path(ferroceed_CEED_INCLUDE_DIR ceed.h HINTS ${hint})
    mark_as_advanced(ferroceed_CEED_INCLUDE_DIR)
    if(NOT ferroceed_CEED_INCLUDE_DIR)
      return()
    endif()
    set(prefix "${ferroceed_CEED_INCLUDE_DIR}/..")
  endif()

  get_filename_component(prefix "${prefix}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  foreach(folder IN ITEMS lib lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}")
    set(folder "${prefix}/${folder}")
    if(EXISTS "${prefix}/include/ceed.h" AND (EXISTS "${folder}/libceed.so" OR EXISTS "${folder}/libceed.a"))
      set(ceed_include "${prefix}/include" PARENT_SCOPE)
      set(ceed_lib "${folder}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# What libceed.a needs after it, such as CUDA's libraries.
function(_ferroceed_libceed_needs pc_file result)
  set(line "")
  if(EXISTS "${pc_file}")
    file(STRINGS "${pc_file}" line REGEX "^Libs\\.private:")
  endif()
  string(REGEX REPLACE "^Libs\\.private:" "" line "${line}")
  separate_arguments(flags UNIX_COMMAND "${line}")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Usage: _ferroceed_import(PREFIX VERSION [GLOBAL])
function(_ferroceed_import prefix version)
  if(NOT TARGET ferroceed::command)
    add_executable(ferroceed::command IMPORTED ${ARGN})
    set_target_properties(ferroceed::command PROPERTIES IMPORTED_LOCATION "${prefix}/bin/ferroceed")
  endif()

  set(ceed_lib "")
  _ferroceed_find_libceed()
  if(TARGET ferroceed::ferroceed OR NOT ceed_lib)
    return()
  endif()
  set(includes "${prefix}/include" "${ceed_include}")

  if(EXISTS "${ceed_lib}/libceed.a")
    _ferroceed_libceed_needs("${ceed_lib}/pkgconfig/ceed.pc" needs)
    add_library(ferroceed::static STATIC IMPORTED ${ARGN})
    set_target_properties(ferroceed::static PROPERTIES
      IMPORTED_LOCATION "${prefix}/lib/libferroceed.a"
      INTERFACE_INCLUDE_DIRECTORIES "${includes}")
    target_link_libraries(ferroceed::static INTERFACE "${ceed_lib}/libceed.a" ${needs} -lutil -lrt -lpthread -ldl -lm)
    # --undefined takes the hooks out of the archive before libceed.a has asked for them.
    foreach(hook IN ITEMS CeedRegister CeedRegisterImpl)
      target_link_options(ferroceed::static INTERFACE
        "$<HOST_LINK:LINKER:--wrap=${hook}>" "$<HOST_LINK:LINKER:--undefined=__wrap_${hook}>")
    endforeach()
    set(preferred ferroceed::static)
  endif()

  if(EXISTS "${ceed_lib}/libceed.so")
    string(REGEX MATCH "^[0-9]+" major "${version}")
    set(library "${prefix}/lib/libferroceed.so.${version}")
    add_library(ferroceed::shared SHARED IMPORTED ${ARGN})
    set_target_properties(ferroceed::shared PROPERTIES
      IMPORTED_LOCATION "${library}"
      IMPORTED_SONAME "libferroceed.so.${major}"
      INTERFACE_INCLUDE_DIRECTORIES "${includes}")
    target_link_libraries(ferroceed::shared INTERFACE "${ceed_lib}/libceed.so")
    # Options come before every library, so this puts ferroceed first wherever the target is named. It also
    # keeps ferroceed, under --as-needed, in a program that reaches libCEED through another library.
    target_link_options(ferroceed::shared INTERFACE
      "$<HOST_LINK:LINKER:SHELL:--push-state --no-as-needed \"$<TARGET_FILE:ferroceed::shared>\" --pop-state>")
    set(preferred ferroceed::shared)
  endif()

  add_library(ferroceed::ferroceed INTERFACE IMPORTED ${ARGN})
  target_link_libraries(ferroceed::ferroceed INTERFACE ${preferred})
endfunction()

cmake_policy(POP)
