add_executable(use_winner use_winner.cpp)
target_link_libraries(use_winner PRIVATE gpudyno::gpudyno)
