# Builds with cargo, installs the same tree as `make install`, and serves FetchContent.
#
# CEED_DIR                    libCEED's prefix, for the targets and the tests; installing needs none
# FERROCEED_CARGO             the cargo to build with
# FERROCEED_CARGO_TARGET_DIR  where cargo works, if not in the build folder
# FERROCEED_INSTALL           OFF leaves ferroceed out of an enclosing project's install
cmake_minimum_required(VERSION 3.18...3.31)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX REPLACE ".*\"(.*)\".*" "\\1" version "${version}")
string(REGEX MATCH "^[0-9.]+" release "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
project(ferroceed VERSION ${release} LANGUAGES C)

find_program(FERROCEED_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT FERROCEED_CARGO)
  message(FATAL_ERROR "cargo was not found: ferroceed needs Rust to build. Put it on PATH, or set FERROCEED_CARGO.")
endif()
set(FERROCEED_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds ferroceed")
option(FERROCEED_INSTALL "Install ferroceed with this project" ON)

set(tree "${PROJECT_BINARY_DIR}/tree")
set(library "${tree}/lib/libferroceed.so.${version}")
set(archive "${tree}/lib/libferroceed.a")
file(MAKE_DIRECTORY "${tree}/include")

# It always runs, since only cargo knows what is out of date.
add_custom_target(ferroceed-build ALL
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS
    "CARGO=${FERROCEED_CARGO}" "CARGO_TARGET_DIR=${FERROCEED_CARGO_TARGET_DIR}"
    "${PROJECT_SOURCE_DIR}/packaging/install.sh" "${tree}"
  BYPRODUCTS "${library}" "${archive}" "${tree}/bin/ferroceed"
  USES_TERMINAL VERBATIM)

if(FERROCEED_INSTALL)
  # Not the tree as a whole, which would reset the modes of the prefix and of the folders that others share.
  install(PROGRAMS "${tree}/bin/ferroceed" DESTINATION bin)
  install(PROGRAMS "${library}" DESTINATION lib)
  install(FILES "${tree}/lib/libferroceed.so.${PROJECT_VERSION_MAJOR}" "${tree}/lib/libferroceed.so" "${archive}"
    DESTINATION lib)
  install(FILES "${tree}/include/ferroceed.h" DESTINATION include)
  install(FILES "${tree}/lib/pkgconfig/ferroceed.pc" "${tree}/lib/pkgconfig/ferroceed-static.pc"
    DESTINATION lib/pkgconfig)
  foreach(folder IN ITEMS lib/cmake share/doc share/modulefiles)
    install(DIRECTORY "${tree}/${folder}/ferroceed" DESTINATION ${folder})
  endforeach()
endif()

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(packaging/cmake/ferroceedTargets.cmake)
  _ferroceed_import("${tree}" "${version}" GLOBAL)
  foreach(name IN ITEMS shared static command)
    if(TARGET ferroceed::${name})
      add_dependencies(ferroceed::${name} ferroceed-build)
    endif()
  endforeach()
  if(NOT TARGET ferroceed::ferroceed)
    message(WARNING "libCEED was not found, so there is no ferroceed::ferroceed. "
      "Set CEED_DIR to the folder that holds its include and lib.")
  endif()
  return()
endif()

# One test, since make already runs the suite's jobs side by side.
set(CEED_DIR "$ENV{CEED_DIR}" CACHE PATH "A libCEED to test with; without one, the tests build 0.12.0")
find_program(FERROCEED_MAKE NAMES gmake make)
if(CEED_DIR)
  set(host "CEED_DIR=${CEED_DIR}")
endif()
enable_testing()
add_test(NAME c-suite
  COMMAND "${FERROCEED_MAKE}" -C "${PROJECT_SOURCE_DIR}" test-c ${host} "BUILD=${PROJECT_BINARY_DIR}/c-suite"
    "CC=${CMAKE_C_COMPILER}" "CARGO=${FERROCEED_CARGO}" "FERROCEED_LIB=${library}" "FERROCEED_ARCHIVE=${archive}")
