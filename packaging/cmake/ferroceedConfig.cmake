# find_package(ferroceed [COMPONENTS shared static command]). ferroceedTargets.cmake lists the targets.

if(CMAKE_VERSION VERSION_LESS 3.18)
  set(ferroceed_FOUND FALSE)
  set(ferroceed_NOT_FOUND_MESSAGE "ferroceed needs CMake 3.18 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/ferroceedTargets.cmake")
# The real path, since /lib may be a link to /usr/lib.
get_filename_component(_ferroceed_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_ferroceed_prefix "${_ferroceed_here}/../../.." ABSOLUTE)
_ferroceed_import("${_ferroceed_prefix}" "@VERSION@")

if(NOT ferroceed_FIND_COMPONENTS AND NOT TARGET ferroceed::ferroceed)
  set(ferroceed_FOUND FALSE)
  set(ferroceed_NOT_FOUND_MESSAGE "libCEED was not found. Set CEED_DIR to the folder that holds its include and lib.")
endif()

foreach(_ferroceed_component IN LISTS ferroceed_FIND_COMPONENTS)
  if(TARGET ferroceed::${_ferroceed_component})
    set(ferroceed_${_ferroceed_component}_FOUND TRUE)
    continue()
  endif()
  set(ferroceed_${_ferroceed_component}_FOUND FALSE)
  if(ferroceed_FIND_REQUIRED_${_ferroceed_component})
    set(ferroceed_FOUND FALSE)
    string(CONCAT ferroceed_NOT_FOUND_MESSAGE
      "The component ${_ferroceed_component} is missing. There are three: command; shared, which needs libceed.so; "
      "and static, which needs libceed.a. Set CEED_DIR to the folder that holds libCEED's include and lib.")
  endif()
endforeach()

unset(_ferroceed_here)
unset(_ferroceed_prefix)
