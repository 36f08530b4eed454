# The installed tree names no absolute path, so it can be moved.
set(programs earmark earmark-model earmark-server)
set(private_libraries lib/earmark)

set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../${private_libraries}")
install(TARGETS ${programs})
install(DIRECTORY models proto DESTINATION share/earmark
        FILES_MATCHING PATTERN *.model PATTERN *.proto PATTERN *.txtpb PATTERN README.md)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/earmark)
install(DIRECTORY docs DESTINATION share/doc/earmark)
install(FILES deploy/systemd/earmark.service DESTINATION lib/systemd/system)

# Debian 12's own are too old for programs from GCC 16. They are copied without their symbols.
foreach(name IN ITEMS libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${name}
    OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  add_custom_command(OUTPUT ${name} DEPENDS "${library}" VERBATIM
    COMMAND "${CMAKE_STRIP}" --strip-unneeded -o ${name} "${library}")
  list(APPEND runtime "${PROJECT_BINARY_DIR}/${name}")
endforeach()
add_custom_target(earmark_runtime ALL DEPENDS ${runtime})
install(FILES ${runtime} DESTINATION ${private_libraries})

# find_package(Earmark) gives earmark::client.
set(client_parts client api_grpc api_protos format_protos)
list(TRANSFORM client_parts PREPEND earmark_)
target_compile_features(earmark_client INTERFACE cxx_std_23)
target_compile_options(earmark_client INTERFACE -Wno-cpp)
target_link_options(earmark_client INTERFACE
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${private_libraries}>")
install(TARGETS ${client_parts} EXPORT EarmarkTargets ARCHIVE DESTINATION lib
        INCLUDES DESTINATION include)
install(FILES client/client.h DESTINATION include/earmark)
install(DIRECTORY "${PROJECT_BINARY_DIR}/proto/earmark/v1" DESTINATION include/earmark
        FILES_MATCHING PATTERN *.h)
install(EXPORT EarmarkTargets NAMESPACE earmark:: DESTINATION lib/cmake/Earmark)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(EarmarkConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/EarmarkConfig.cmake "${PROJECT_BINARY_DIR}/EarmarkConfigVersion.cmake"
        DESTINATION lib/cmake/Earmark)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Earmark project")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A gRPC server that says whether a recording is a given person's voice,\nwith its models and clients.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)
