# trilife-model-check is the helper executable that tests Assimp and Draco on a model before the importer uses them.
add_executable(trilife-model-check main.cpp ${PROJECT_SOURCE_DIR}/driver/compiler/frontend/message_socket.cpp)
set_target_properties(trilife-model-check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/trilife)
target_include_directories(trilife-model-check PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trilife-model-check PRIVATE assimp::assimp PkgConfig::draco)
