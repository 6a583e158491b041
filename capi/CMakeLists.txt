# Builds libcutone with cargo, and installs it with its headers.
cmake_minimum_required(VERSION 3.16)
project(cutone VERSION 0.2.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_program(CARGO cargo REQUIRED)
set(CUTONE_TARGET_DIR "${PROJECT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")
set(built "${CUTONE_TARGET_DIR}/release")
# Before 1.0, each minor version may change the interface.
set(soname "libcutone.so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")

# cargo knows what is out of date.
add_custom_target(cutone_libraries ALL
    COMMAND "${CARGO}" rustc --release --locked --lib --crate-type cdylib,staticlib --target-dir "${CUTONE_TARGET_DIR}"
            -- "-Clink-arg=-Wl,-soname,${soname}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "${soname}" "${PROJECT_BINARY_DIR}/libcutone.so"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/cutone")
configure_package_config_file(cmake/cutone-config.cmake.in cutone-config.cmake
    INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(cutone-config-version.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH from_pkgconfig_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/cutone.pc.in cutone.pc @ONLY)

install(PROGRAMS "${built}/libcutone_c.so" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME "${soname}")
install(FILES "${built}/libcutone_c.a" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME libcutone.a)
install(FILES "${PROJECT_BINARY_DIR}/libcutone.so" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${PROJECT_BINARY_DIR}/cutone.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${PROJECT_BINARY_DIR}/cutone-config.cmake" "${PROJECT_BINARY_DIR}/cutone-config-version.cmake"
    DESTINATION "${package}")
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
