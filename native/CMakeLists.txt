cmake_minimum_required(VERSION 3.22)
project(colonnade CXX)

option(COLONNADE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(COLONNADE_FUZZ "Build the parsers' fuzzers, with Clang and AddressSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Fused multiply-add would round differently from Java. The baseline is SSE4.2, and wider
# instruction sets are chosen at run time.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -march=x86-64-v2
                    -mtune=generic -ffp-contract=off -fno-strict-aliasing -fno-omit-frame-pointer)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # These guesses differ between GCC versions, and must not stop a user's build.
  add_compile_options(-Wno-error=maybe-uninitialized -Wno-error=array-bounds
                      -Wno-error=stringop-overflow -Wno-error=deprecated-declarations)
endif()
add_compile_definitions(XXH_INLINE_ALL HWY_DISABLE_PCLMUL_AES
                        "HWY_DISABLED_TARGETS=(~(HWY_SSE4|HWY_AVX2|HWY_AVX3))")
if(COLONNADE_FUZZ)
  # Unoptimized, since Clang takes minutes over each instrumented unit otherwise.
  add_compile_options(-g1 -fsanitize=address,fuzzer-no-link -Wno-error)
  add_link_options(-fsanitize=address)
endif()
if(COLONNADE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Most of a file's time in the compiler and in clang-tidy goes to the standard headers, so each
# directory is compiled as one unit, and its files' local names must differ. A Highway file can't
# take part, since it includes itself for each instruction set.
function(compile_by_directory target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} highway REGEX "hwy/foreach_target.h")
    if(NOT highway)
      cmake_path(GET source PARENT_PATH directory)
      cmake_path(GET directory FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/main/cpp/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/src/main/cpp/jni/")
add_library(colonnade_engine OBJECT ${engine_sources})
target_include_directories(colonnade_engine PUBLIC src/main/cpp)
compile_by_directory(colonnade_engine)

# Only the headers are needed, and a headless JDK lacks the libraries that FindJNI requires.
find_package(JNI QUIET)
if(NOT JAVA_INCLUDE_PATH)
  message(FATAL_ERROR "jni.h was not found: set JAVA_HOME to a JDK")
endif()
file(GLOB jni_sources CONFIGURE_DEPENDS src/main/cpp/jni/*.cc)
add_library(colonnade SHARED ${jni_sources})
target_include_directories(colonnade SYSTEM PRIVATE ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
compile_by_directory(colonnade)
target_link_libraries(colonnade PRIVATE colonnade_engine)
target_link_options(colonnade PRIVATE -static-libstdc++ -static-libgcc -Wl,--no-undefined
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/main/cpp/jni/exports.map)

# With jni/old_glibc.cc, this makes the library load on glibc 2.17. The C++ runtime's unused parts
# would need a newer one. Binding at load makes a missing symbol an error that Java can catch.
add_library(old_pthread SHARED src/main/link/old_pthread.cc)
set_target_properties(old_pthread PROPERTIES NO_SONAME ON)
target_link_options(old_pthread PRIVATE -nostdlib -Wl,-soname,libpthread.so.0
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/main/link/old_pthread.map)
target_link_libraries(colonnade PRIVATE -Wl,--push-state,--no-as-needed old_pthread -Wl,--pop-state)
set_target_properties(colonnade PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(colonnade PRIVATE -Wl,--gc-sections -Wl,-z,now)

# Line numbers go to a file beside the library, and stay out of the jar.
target_compile_options(colonnade_engine PRIVATE -g1)
target_compile_options(colonnade PRIVATE -g1)
target_link_options(colonnade PRIVATE -Wl,--build-id)
add_custom_command(TARGET colonnade POST_BUILD
  COMMAND ${CMAKE_OBJCOPY} --only-keep-debug libcolonnade.so libcolonnade.so.debug
  COMMAND ${CMAKE_OBJCOPY} --strip-debug --add-gnu-debuglink=libcolonnade.so.debug libcolonnade.so)

find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS src/test/cpp/*.cc)
  add_executable(colonnade_tests EXCLUDE_FROM_ALL ${test_sources})
  target_include_directories(colonnade_tests PRIVATE src/test/cpp)
  target_compile_options(colonnade_tests PRIVATE -O0)
  compile_by_directory(colonnade_tests)
  # The codec libraries stand in for the JVM's, which the product uses.
  target_link_libraries(colonnade_tests PRIVATE colonnade_engine GTest::gmock GTest::gtest_main
                                                lz4 zstd snappy)
  add_test(NAME engine COMMAND colonnade_tests --gtest_brief=1)
endif()

if(COLONNADE_FUZZ)
  add_library(fuzzer_support OBJECT src/fuzz/cpp/fuzzer.cc src/test/cpp/testing/batches.cc
              src/test/cpp/testing/fake_task.cc src/test/cpp/scan/page_writer.cc)
  target_include_directories(fuzzer_support PUBLIC src/test/cpp)
  target_link_libraries(fuzzer_support PUBLIC colonnade_engine GTest::gtest hwy lz4 zstd snappy)
  foreach(parser blocks json pages plans text)
    add_executable(${parser}_fuzzer src/fuzz/cpp/${parser}.cc)
    target_link_libraries(${parser}_fuzzer PRIVATE fuzzer_support colonnade_engine)
    target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

find_package(benchmark QUIET)
if(benchmark_FOUND)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS src/bench/cpp/*.cc)
  add_executable(colonnade_kernels EXCLUDE_FROM_ALL ${benchmark_sources})
  # The twins stay scalar, and use OpenSSL's plain digests, which look nothing up at each call.
  target_compile_options(colonnade_kernels PRIVATE -fno-tree-vectorize)
  target_compile_definitions(colonnade_kernels PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
  compile_by_directory(colonnade_kernels)
  target_link_libraries(colonnade_kernels PRIVATE colonnade_engine benchmark::benchmark_main
                                                  crypto snappy z)
endif()
