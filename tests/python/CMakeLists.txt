# These use the programs from outside, through the Python client as a user would install it.
set(venv "${CMAKE_CURRENT_BINARY_DIR}/venv")
add_test(NAME Python.ClientInstalls COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make-venv" "${venv}")
set_tests_properties(Python.ClientInstalls PROPERTIES FIXTURES_SETUP python_client)

set(subjects client commands load monitoring replicas stored)
if(NOT EARMARK_SANITIZE)
  list(APPEND subjects install)
endif()
foreach(subject IN LISTS subjects)
  add_test(NAME Python.${subject} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND "${venv}/bin/pytest" --quiet -p no:cacheprovider test_${subject}.py)
  set_tests_properties(Python.${subject} PROPERTIES
    FIXTURES_REQUIRED python_client ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR}")
endforeach()
