# A user's project, which gets ferroceed from find_package, or from the git URL in FETCH_FROM.
# EXAMPLES is the folder of the examples. .ci/package runs each program.
cmake_minimum_required(VERSION 3.18...3.31)
project(user C CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(ferroceed GIT_REPOSITORY "${FETCH_FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(ferroceed)
else()
  find_package(ferroceed ${WANTED} REQUIRED)
endif()

set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;${CEED_DIR}/lib")
string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--as-needed")
add_compile_definitions(_GNU_SOURCE)
link_libraries(m ${CMAKE_DL_LIBS})
find_library(LIBCEED ceed HINTS "${CEED_DIR}/lib" REQUIRED)

add_executable(plain "${EXAMPLES}/curl_curl.c")
target_link_libraries(plain ferroceed::ferroceed)
install(TARGETS plain DESTINATION bin)

add_executable(libceed_first "${EXAMPLES}/curl_curl.c")
target_link_libraries(libceed_first "${LIBCEED}" ferroceed::ferroceed)

# It stands for a library such as MFEM, which hides libCEED from the program.
if(TARGET ferroceed::shared)
  set(kind shared)
else()
  set(kind static)
endif()
string(TOUPPER ${kind} KIND)
add_library(solver ${KIND} "${EXAMPLES}/curl_curl.c")
target_compile_definitions(solver PRIVATE main=example_main)
target_include_directories(solver PRIVATE "${CEED_DIR}/include")
target_link_libraries(solver PRIVATE "${LIBCEED}")

# In this order, every linker would drop ferroceed as unneeded.
add_executable(indirect indirect.c)
target_link_libraries(indirect ferroceed::${kind} solver)

add_executable(counting counting.cpp)
target_link_libraries(counting solver ferroceed::ferroceed)

add_custom_target(command ALL COMMAND ferroceed::command --version)
