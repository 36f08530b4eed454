add_subdirectory(audio)
add_subdirectory(base)
add_subdirectory(data)
