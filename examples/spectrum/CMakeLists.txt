add_executable(find_tone find_tone.cpp)
target_link_libraries(find_tone PRIVATE gpudyno::gpudyno)
